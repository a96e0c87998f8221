/* The project's packet vectors, as the bytes that they stand for. */
#ifndef SCRIPT_BUILT_IN_VECTORS_H
#define SCRIPT_BUILT_IN_VECTORS_H

#include "script/vectors.h"

#include <coproto/packet.h>

typedef struct {
    const char *name; /* its file's and its own, as in transform/x-missing */
    coproto_direction from;
    vector_fate fate;
    coproto_rule rule;
    text *line;
} written_vector;

typedef void vector_visitor(void *user, const written_vector *vector);

/* Returns false, with the cause, if one cannot be read. */
bool built_in_vectors_visit(vector_visitor *visit, void *user, text *error);

#endif
