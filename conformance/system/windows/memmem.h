/* The C library lacks it. The build includes this in every file. */
#ifndef SYSTEM_WINDOWS_MEMMEM_H
#define SYSTEM_WINDOWS_MEMMEM_H

#include <stddef.h>

void *memmem(const void *bytes, size_t length, const void *sought, size_t sought_length);

#endif
