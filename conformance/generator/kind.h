/* A kind of session that goes where short scenarios do not. Each has numbered variants. */
#ifndef GENERATOR_KIND_H
#define GENERATOR_KIND_H

#include "generator/builder.h"

typedef struct {
    text name; /* after the kind's own */
    text title;
    const char *rules; /* their ids, the main one first */
    bool is_slow;      /* under the standard limits, it waits too long for a quick run */
    bool is_extra;     /* a run with few relays can do without it */
} variant_header;

typedef struct {
    const char *name;
    unsigned variants;
    void (*describe)(unsigned variant, variant_header *header);
    void (*build)(builder *self, unsigned variant);
} session_kind;

extern const session_kind BACKPRESSURE_KIND, WEAR_KIND, CROWDS_KIND, TIME_KIND, PAIRS_KIND, INSTANT_KIND;

#endif
