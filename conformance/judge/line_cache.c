#include "judge/line_cache.h"

#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

/* Long lines share one slot, which bounds the memory. */
enum { SLOTS = 256, LONG_LINE = 2048 };

typedef struct {
    coproto_packet packet;
    size_t length;
    char line[];
} entry;

struct line_cache {
    entry *slots[SLOTS];
};

line_cache *line_cache_new(void) {
    return memory_new(sizeof(line_cache));
}

static void free_entry(entry *kept) {
    if (kept != NULL) {
        coproto_packet_free(&kept->packet);
        free(kept);
    }
}

void line_cache_free(line_cache *cache) {
    for (size_t i = 0; i < SLOTS; i++) {
        free_entry(cache->slots[i]);
    }
    free(cache);
}

static size_t slot_of(const char *line, size_t length) {
    uint64_t hash = 0;
    for (size_t at = 0; length < LONG_LINE && at + sizeof hash <= length; at += sizeof hash) {
        uint64_t word;
        memcpy(&word, line + at, sizeof word);
        hash = (hash ^ word ^ hash >> 29) * UINT64_C(0x9E3779B97F4A7C15);
    }
    return (size_t)(hash >> 56) % SLOTS;
}

const coproto_packet *line_cache_decode(line_cache *cache, const char *line, size_t length) {
    entry **slot = &cache->slots[slot_of(line, length)];
    if (*slot == NULL || (*slot)->length != length || memcmp((*slot)->line, line, length) != 0) {
        free_entry(*slot);
        *slot = memory_new(sizeof(entry) + length);
        (*slot)->length = length;
        memcpy((*slot)->line, line, length);
        memory_require(coproto_validate(line, length, COPROTO_FROM_RELAY, &(*slot)->packet));
    }
    return &(*slot)->packet;
}
