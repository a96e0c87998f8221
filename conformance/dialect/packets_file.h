/* The file of a relay's own packet types. docs/dialects.md describes it. */
#ifndef DIALECT_PACKETS_FILE_H
#define DIALECT_PACKETS_FILE_H

#include "support/user_file.h"

/* Declares the types and their rules. On a mistake it returns false, with "file:line: cause" in `error`. */
bool packets_file_declare(const user_file *file, text *error);
/* Of the file that was read, or NULL. */
const char *packets_file_path(void);
/* Only after coproto_forget_declarations. */
void packets_file_forget(void);

#endif
