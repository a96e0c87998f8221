/* The values at which a relay's check of a schema is likeliest to be wrong. */
#ifndef SHAPE_EDGES_H
#define SHAPE_EDGES_H

#include "shape/shape.h"

typedef struct {
    char *name;  /* such as "text/length-201" */
    char *value; /* as in examples.h; NULL if it is too large to be made */
} edge;

typedef LIST(edge) edge_list;

/* Objects that each differ in one place from one that fits: a member is missing, of another kind, or on one
 * side of a bound. Whether they fit is for shape_fit_of to say. */
edge_list edges_of_object(const shape *wanted, random_source *source);
void edges_free(edge_list *edges);

#endif
