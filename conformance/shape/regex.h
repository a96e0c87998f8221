/* The regular expressions of a schema's `pattern`. They are read here, and not by a library, because strings
 * that match them have to be made too. docs/dialects.md lists the syntax. */
#ifndef SHAPE_REGEX_H
#define SHAPE_REGEX_H

#include "support/memory.h"
#include "support/random.h"
#include "support/text.h"

typedef struct {
    uint32_t least, most;
} character_range;

typedef enum {
    REGEX_TAKE,
    REGEX_EITHER,
    REGEX_REPEAT,
    REGEX_JUMP,
    REGEX_AT_START,
    REGEX_AT_END
} regex_operation;

typedef struct {
    regex_operation operation;
    /* EITHER goes on with the next step or at this distance. REPEAT too, and the latter leaves the
     * repetition. */
    int distance;
    size_t first_range, range_count; /* of TAKE */
    bool is_negated;
} regex_step;

/* A match ends past the last step. Zeroed, it matches any string. */
typedef struct {
    LIST(regex_step) steps;
    LIST(character_range) ranges;
} regex;

/* Returns NULL, or what is wrong with the source. Either way, free the result. */
const char *regex_read(regex *read, const char *source);
void regex_free(regex *freed);

/* Whether it matches anywhere in the string, which is valid UTF-8. */
bool regex_matches(const regex *pattern, const char *string);
/* Adds a string that is likely to match and to have `length` characters. Where the pattern allows, they are
 * `favourite`, or for 0, letters. */
void regex_add_example(const regex *pattern, size_t length, uint32_t favourite, random_source *source,
                       text *out);

#endif
