/* Gives libFuzzer the mutator, for every other change. */
#include "mutator/mutator.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    size_t changed = seed % 2 == 0 ? mutate_lines(data, size, capacity, seed) : 0;
    return changed > 0 ? changed : LLVMFuzzerMutate(data, size, capacity);
}
