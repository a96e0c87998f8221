/* The built-in scripts, vectors and seeds of packets, compiled in by cmake/Embed.cmake. */
#ifndef SCRIPT_EMBEDDED_H
#define SCRIPT_EMBEDDED_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    const char *path; /* from the project's root */
    const char *bytes;
    size_t length;
} embedded_file;

/* Sorted by path. A NULL path ends it. */
extern const embedded_file EMBEDDED_FILES[];

#define EMBEDDED_EXTENSIONS "extensions/"

/* False for the files of an extension that is not in use. */
bool embedded_is_in_use(const embedded_file *file);

#endif
