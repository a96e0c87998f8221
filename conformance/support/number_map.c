#include "support/number_map.h"

#include "support/memory.h"
#include "support/random.h"

#include <stdlib.h>

enum { FIRST_CAPACITY = 16 };

struct number_slot {
    uint64_t key;
    uint32_t value;
};

static struct number_slot *slot_of(const number_map *map, uint64_t key) {
    size_t at = random_below(&(random_source){key}, SIZE_MAX) & (map->capacity - 1);
    while (map->slots[at].value != 0 && map->slots[at].key != key) {
        at = (at + 1) & (map->capacity - 1);
    }
    return &map->slots[at];
}

uint32_t number_map_get(const number_map *map, uint64_t key) {
    return map->count > 0 ? slot_of(map, key)->value : 0;
}

static void grow(number_map *map) {
    number_map old = *map;
    map->capacity = old.capacity > 0 ? 2 * old.capacity : FIRST_CAPACITY;
    map->slots = memory_new(map->capacity * sizeof *map->slots);
    for (size_t i = 0; i < old.capacity; i++) {
        if (old.slots[i].value != 0) {
            *slot_of(map, old.slots[i].key) = old.slots[i];
        }
    }
    free(old.slots);
}

void number_map_set(number_map *map, uint64_t key, uint32_t value) {
    if (2 * map->count >= map->capacity) {
        grow(map);
    }
    struct number_slot *slot = slot_of(map, key);
    map->count += slot->value == 0;
    *slot = (struct number_slot){key, value};
}

uint32_t number_map_rank(number_map *map, uint64_t key) {
    if (number_map_get(map, key) == 0) {
        number_map_set(map, key, (uint32_t)map->count + 1);
    }
    return number_map_get(map, key);
}

void number_map_free(number_map *map) {
    free(map->slots);
    *map = (number_map){0};
}
