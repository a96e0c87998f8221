/* Reads the text files that users write, a line at a time. CRLF, a byte-order mark and a missing last
 * newline make no difference. Errors read "file: cause" or "file:line: cause". */
#ifndef SUPPORT_USER_FILE_H
#define SUPPORT_USER_FILE_H

#include "support/text.h"

#include <stdbool.h>

enum { USER_FILE_MAX_MEGABYTES = 32 };

typedef struct {
    const char *name; /* borrowed */
    text content;
    size_t offset;
    unsigned line; /* of the line last returned */
} user_file;

/* Whether or not these succeed, close the file afterwards. */
bool user_file_open(user_file *file, const char *path, text *error);
bool user_file_open_text(user_file *file, const char *name, const char *bytes, size_t length, text *error);
void user_file_close(user_file *file);

/* The next line that is neither blank nor a # comment, trimmed, or NULL at the end. The caller may
 * change it, and it lasts until the file is closed. */
char *user_file_next(user_file *file);

/* The path of a file that this one names, from its own folder unless it is absolute. The caller frees it. */
char *user_file_path_beside(const user_file *file, const char *named);

/* Adds the place and the cause, made printable, to `error`, and returns false. Line 0 is the whole file. */
PRINTF_LIKE(4, 5) bool user_file_error(text *error, const char *name, unsigned line, const char *format, ...);

bool is_blank(char byte);
/* Cuts blanks off both ends, in place. */
char *line_trim(char *line);
/* Cuts the first word off a trimmed line and moves *rest to the next. NULL if there is none. */
char *line_take_word(char **rest);

#endif
