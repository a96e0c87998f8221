/* What a relay wants in `hello` beyond the protocol's members. Until it is declared, that is nothing. */
#ifndef DIALECT_HELLO_H
#define DIALECT_HELLO_H

#include "support/text.h"

#include <stdint.h>

/* `source` is the value of a profile's `hello` key. Its strings become secrets. */
bool hello_declare(const char *source, text *cause);
void hello_forget(void);
bool hello_is_declared(void);
bool hello_has_member(const char *name);

/* A value for `$client`. No two calls give the same, and other processes are unlikely to. */
uint32_t hello_new_client_number(void);
/* Each with a comma before it. */
void hello_add_members(text *out, uint32_t client_number);
/* The whole packet, and its LF. */
void hello_add_line(text *out, uint32_t client_number);

#endif
