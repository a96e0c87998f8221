/* Gives AFL++ the mutator, as a library for AFL_CUSTOM_MUTATOR_LIBRARY. */
#include "mutator/mutator.h"
#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    uint64_t seed;
    uint8_t bytes[1 << 17];
} mutator_state;

void *afl_custom_init(void *afl, unsigned seed);
size_t afl_custom_fuzz(void *data, const uint8_t *input, size_t size, uint8_t **out, const uint8_t *other,
                       size_t other_size, size_t capacity);
void afl_custom_deinit(void *data);

void *afl_custom_init(void *afl, unsigned seed) {
    (void)afl;
    mutator_state *state = memory_new(sizeof *state);
    state->seed = (uint64_t)seed << 32;
    return state;
}

size_t afl_custom_fuzz(void *data, const uint8_t *input, size_t size, uint8_t **out, const uint8_t *other,
                       size_t other_size, size_t capacity) {
    (void)other;
    (void)other_size;
    mutator_state *state = data;
    capacity = capacity < sizeof state->bytes ? capacity : sizeof state->bytes;
    size = size < capacity ? size : capacity;
    memcpy(state->bytes, input, size);
    *out = state->bytes;
    return mutate_lines(state->bytes, size, capacity, state->seed++);
}

void afl_custom_deinit(void *data) {
    free(data);
}
