#include "judge/line_cache.h"

#include "support/memory.h"
#include "support/text.h"

#include <stdlib.h>
#include <string.h>

/* Long lines share one slot, which bounds the memory. */
enum { SLOTS = 256, LONG_LINE = 2048, TREE_BYTES = 4096 };

typedef struct {
    coproto_workspace *workspace;
    const coproto_packet *packet;
    text line;
} entry;

struct line_cache {
    entry slots[SLOTS];
    coproto_workspace *for_clients;
};

line_cache *line_cache_new(void) {
    return memory_new(sizeof(line_cache));
}

void line_cache_free(line_cache *cache) {
    for (size_t i = 0; i < SLOTS; i++) {
        coproto_workspace_free(cache->slots[i].workspace);
        text_free(&cache->slots[i].line);
    }
    coproto_workspace_free(cache->for_clients);
    free(cache);
}

static const coproto_packet *decode(coproto_workspace **workspace, const char *line, size_t length,
                                    coproto_direction from) {
    *workspace = *workspace != NULL ? *workspace : coproto_workspace_of_size(TREE_BYTES);
    const coproto_packet *packet =
        *workspace != NULL ? coproto_validate_in(*workspace, line, length, from) : NULL;
    memory_require(packet != NULL);
    return packet;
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
    entry *slot = &cache->slots[slot_of(line, length)];
    if (slot->packet == NULL || slot->line.length != length || memcmp(slot->line.bytes, line, length) != 0) {
        text_clear(&slot->line);
        text_add(&slot->line, line, length);
        slot->packet = decode(&slot->workspace, line, length, COPROTO_FROM_RELAY);
    }
    return slot->packet;
}

const coproto_packet *line_cache_decode_sent(line_cache *cache, const char *line, size_t length) {
    return decode(&cache->for_clients, line, length, COPROTO_FROM_CLIENT);
}
