/* JSON text for values that fit a schema, and for those at its edges. No text has a `$`, an `@` or an
 * apostrophe, so it can stand in a script or a move as it is. */
#ifndef SHAPE_EXAMPLES_H
#define SHAPE_EXAMPLES_H

#include "shape/shape.h"

/* No longer string or list is made. */
enum { EXAMPLE_MOST_LENGTH = 60000 };

/* A value that every relay must accept. The caller frees it. NULL if none was found. */
char *example_of(const shape *wanted, random_source *source);
/* The same, for a string or list of about that length. It may not fit. See regex_add_example for `favourite`.
 */
char *example_string(const shape *wanted, size_t length, uint32_t favourite, random_source *source);
char *example_list(const shape *wanted, size_t count, random_source *source);

/* MUST_REJECT for a text that is no JSON. */
coproto_fate example_fate(const shape *wanted, const char *value);
void example_add_string(text *out, const char *string);
void example_add_number(text *out, double number);
/* For a tree that libcoproto has read. `value` may be NULL. Adds no name. */
void example_add_tree(text *out, const cJSON *value);

#endif
