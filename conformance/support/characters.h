/* The characters of bytes that may or may not be UTF-8. */
#ifndef SUPPORT_CHARACTERS_H
#define SUPPORT_CHARACTERS_H

#include <stdbool.h>
#include <stddef.h>

/* Whether all are valid, and none is a NUL. */
bool characters_are_text(const char *bytes, size_t length);
/* The length of the first character, if it is valid and a reader would see it for what it is. It is 0 for
 * an invalid byte, a control character, and one that reorders text, is invisible or passes for a space. */
size_t visible_character_length(const char *bytes, size_t length);
/* Where the valid character that has the byte `at` starts; else `at`, which may be `length`. */
size_t character_start(const char *bytes, size_t length, size_t at);

#endif
