/* A capture is read more than once, so what comes from a pipe is first copied to a temporary file. */
#ifndef CAPTURE_SPOOL_H
#define CAPTURE_SPOOL_H

#include "support/text.h"

typedef struct {
    char *path;
    bool is_temporary;
} stored_file;

/* `given` is a path, or "-" for standard input. Free the result whatever this returns. */
bool stored_file_open(stored_file *file, const char *given, text *cause);
void stored_file_free(stored_file *file);

#endif
