/* A growable table from 64-bit keys to numbers other than 0. Zeroed, it is empty. */
#ifndef SUPPORT_NUMBER_MAP_H
#define SUPPORT_NUMBER_MAP_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    struct number_slot *slots;
    size_t count, capacity;
} number_map;

/* 0 if the key is not there. */
uint32_t number_map_get(const number_map *map, uint64_t key);
void number_map_set(number_map *map, uint64_t key, uint32_t value);
/* The key's place among the keys, from 1, in the order in which they were first asked for. */
uint32_t number_map_rank(number_map *map, uint64_t key);
void number_map_free(number_map *map);

#endif
