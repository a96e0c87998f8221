/* Writes a file whole or not at all: a draft beside it takes its place once it is complete. What cannot be
 * replaced so, such as a pipe, a device or an open descriptor, is written to directly. Symbolic links are
 * followed. On failure, errno has the cause. */
#ifndef SUPPORT_OUTPUT_FILE_H
#define SUPPORT_OUTPUT_FILE_H

#include "support/text.h"

#include <stdio.h>

typedef void output_writer(FILE *out, const void *content);

bool output_file_write(const char *path, output_writer *writer, const void *content);
/* The same, but fails with EEXIST if the file is there. */
bool output_file_write_new(const char *path, const text *content);
/* Changes nothing. The file's folder must be there. */
bool output_file_is_writable(const char *path);
/* The absolute path of the file that writing would make or replace, or NULL if it is written to directly. The
 * caller frees it. */
char *output_file_destination(const char *path);
/* Makes the folders that the path leads through: all that comes before its last separator. */
bool output_file_make_folders(const char *path);

#endif
