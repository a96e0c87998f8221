#include "system/windows/memmem.h"

#include <string.h>

void *memmem(const void *bytes, size_t length, const void *sought, size_t sought_length) {
    for (const char *at = bytes; length >= sought_length; at++, length--) {
        if (sought_length == 0 || (*at == *(const char *)sought && memcmp(at, sought, sought_length) == 0)) {
            return (void *)at;
        }
    }
    return NULL;
}
