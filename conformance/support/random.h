/* A small seeded generator (SplitMix64): the same seed gives the same numbers everywhere. */
#ifndef SUPPORT_RANDOM_H
#define SUPPORT_RANDOM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t state;
} random_source;

/* `limit` is above 0. */
static inline size_t random_below(random_source *source, size_t limit) {
    uint64_t mixed = source->state += UINT64_C(0x9E3779B97F4A7C15);
    mixed = (mixed ^ (mixed >> 30)) * UINT64_C(0xBF58476D1CE4E5B9);
    mixed = (mixed ^ (mixed >> 27)) * UINT64_C(0x94D049BB133111EB);
    return (size_t)((mixed ^ (mixed >> 31)) % limit);
}

static inline bool random_one_in(random_source *source, size_t odds) {
    return random_below(source, odds) == 0;
}

#define RANDOM_OF(source, array) ((array)[random_below(source, sizeof(array) / sizeof *(array))])

#endif
