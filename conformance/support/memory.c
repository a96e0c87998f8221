#include "support/memory.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Noreturn void run_out(void) {
    fputs("relaycheck: out of memory\n", stderr);
    exit(2);
}

void memory_require(bool succeeded) {
    if (!succeeded) {
        run_out();
    }
}

void *memory_new(size_t size) {
    void *block = calloc(1, size > 0 ? size : 1);
    if (block == NULL) {
        run_out();
    }
    return block;
}

char *memory_copy(const void *bytes, size_t length) {
    char *copy = memory_new(length + 1);
    if (length > 0) {
        memcpy(copy, bytes, length);
    }
    return copy;
}

void *memory_reserve(void *items, size_t *capacity, size_t wanted, size_t item_size) {
    if (wanted <= *capacity) {
        return items;
    }
    size_t grown = wanted > *capacity * 2 ? wanted : *capacity * 2;
    char *block = grown <= SIZE_MAX / item_size ? realloc(items, grown * item_size) : NULL;
    if (block == NULL) {
        run_out();
    }
    memset(block + *capacity * item_size, 0, (grown - *capacity) * item_size);
    *capacity = grown;
    return block;
}

void memory_drop(void *items, size_t *count, size_t dropped, size_t item_size) {
    if (dropped > 0) {
        *count -= dropped;
        memmove(items, (char *)items + dropped * item_size, *count * item_size);
    }
}
