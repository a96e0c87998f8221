/* Strings of the user's that no report or saved file may show. Each byte of one is replaced by a star, so
 * lengths stay as they were. They hold for the whole process: add and forget them while no other thread runs.
 */
#ifndef SUPPORT_SECRETS_H
#define SUPPORT_SECRETS_H

#include "support/text.h"

/* `written` is `plain` as a JSON string has it, without the quotes. `member` is the name, in quotes, of the
 * member whose value starts with it, or NULL if there is none. */
void secrets_add(const char *member, const char *written, const char *plain);
void secrets_forget(void);
bool secrets_exist(void);

/* Hides each one in its member, and elsewhere unless it could be a part of any packet. */
void secrets_hide(char *bytes, size_t length);
/* A copy, for the caller to free, which also hides each one that stands as a word. */
char *secrets_hidden_in_command(const char *original);
/* Puts back those that are in their member, as far as the bytes go. */
void secrets_reveal(char *bytes, size_t length);

#endif
