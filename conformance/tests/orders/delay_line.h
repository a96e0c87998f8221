/* One direction of a connection: what goes in comes out later, in the same order. */
#ifndef TESTS_ORDERS_DELAY_LINE_H
#define TESTS_ORDERS_DELAY_LINE_H

#include "habits.h"
#include "support/memory.h"
#include "support/random.h"

typedef enum { SEGMENT_OPEN, SEGMENT_BYTES, SEGMENT_CLOSE } segment_kind;

typedef struct {
    segment_kind kind;
    coproto_time due;
    char *bytes;
    size_t length;
} segment;

typedef struct {
    const relay_habits *habits;
    random_source *random;
    coproto_time shortest, longest;
    LIST(segment) segments;
    size_t taken;
} delay_line;

/* Some lines are always quick, some always slow, and the rest vary over the habits' whole span. */
delay_line delay_line_new(const relay_habits *habits, random_source *random);
void delay_line_open(delay_line *line, coproto_time now);
/* In pieces, if that is the habit. */
void delay_line_write(delay_line *line, const char *bytes, size_t length, coproto_time now);
void delay_line_close(delay_line *line, bool reset, coproto_time now);
/* When the next segment is due, or COPROTO_NEVER. */
coproto_time delay_line_due(const delay_line *line);
/* There must be one. The caller frees its bytes. */
segment delay_line_take(delay_line *line);
void delay_line_free(delay_line *line);

#endif
