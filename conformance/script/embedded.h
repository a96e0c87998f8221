/* The built-in scripts, vectors and seeds of packets, compiled in by cmake/Embed.cmake. */
#ifndef SCRIPT_EMBEDDED_H
#define SCRIPT_EMBEDDED_H

#include <stddef.h>

typedef struct {
    const char *path; /* from the project's root */
    const char *bytes;
    size_t length;
} embedded_file;

/* Sorted by path. A NULL path ends it. */
extern const embedded_file EMBEDDED_FILES[];

#endif
