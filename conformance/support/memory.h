/* Allocation for the program: running out of memory ends it with status 2. */
#ifndef SUPPORT_MEMORY_H
#define SUPPORT_MEMORY_H

#include <stdbool.h>
#include <stddef.h>

/* Zeroed. */
void *memory_new(size_t size);
/* A copy with a NUL after it. */
char *memory_copy(const void *bytes, size_t length);
/* Ends the program unless `succeeded`: for library calls that fail only for want of memory. */
void memory_require(bool succeeded);
/* Returns `items` with room for `wanted` elements; new room is zeroed. */
void *memory_reserve(void *items, size_t *capacity, size_t wanted, size_t item_size);

/* A growable array; zeroed, it is empty. Release it with free(list.items). */
#define LIST(type)                                                                                           \
    struct {                                                                                                 \
        type *items;                                                                                         \
        size_t count, capacity;                                                                              \
    }

#define LIST_ADD(list, ...)                                                                                  \
    ((list).items = memory_reserve((list).items, &(list).capacity, (list).count + 1, sizeof *(list).items),  \
     (list).items[(list).count++] = (__VA_ARGS__))

/* Removes that many from the start. */
#define LIST_DROP(list, number) memory_drop((list).items, &(list).count, number, sizeof *(list).items)
void memory_drop(void *items, size_t *count, size_t dropped, size_t item_size);

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

#endif
