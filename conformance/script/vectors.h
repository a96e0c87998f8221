/* The rows of a .vectors file: a name, a fate, a rule and a packet's text. */
#ifndef SCRIPT_VECTORS_H
#define SCRIPT_VECTORS_H

#include "support/memory.h"
#include "support/user_file.h"

#include <coproto/rules.h>

typedef enum { VECTOR_ACCEPT, VECTOR_REPAIR, VECTOR_REJECT, VECTOR_OPEN, VECTOR_FATE_COUNT } vector_fate;

/* The strings last as long as the file is open. */
typedef struct {
    const char *name;
    vector_fate fate;
    coproto_rule rule;
    const char *packet;
    unsigned line;
} vector_row;

typedef LIST(vector_row) vector_list;

/* Adds every row. On a mistake it returns false, with "file:line: cause" in `error`. */
bool vectors_read(user_file *file, vector_list *rows, text *error);
const char *vectors_fate_name(vector_fate fate);
/* VECTOR_FATE_COUNT if the word is no fate. */
vector_fate vectors_find_fate(const char *word);

#endif
