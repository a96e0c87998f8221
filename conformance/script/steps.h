/* A scenario's steps, as the reader hands them to the driver. */
#ifndef SCRIPT_STEPS_H
#define SCRIPT_STEPS_H

#include "script/names.h"
#include "script/script.h"

enum { STEPS_MAX_PLAYED = 1000000, STEPS_MAX_DEPTH = 8 };

/* Those before STEP_WAIT do something; STEP_EXPECT to STEP_ALIVE are the expectations. */
typedef enum {
    STEP_JOIN,
    STEP_OPEN,
    STEP_ATTEMPT,
    STEP_DIAL,
    STEP_CLOSE,
    STEP_RESET,
    STEP_STALL,
    STEP_RESUME,
    STEP_READ_SOME,
    STEP_SEND,
    STEP_SEND_PART,
    STEP_SEND_IF_OPEN,
    STEP_DRIP,
    STEP_BURST,
    STEP_SEND_MESSAGE,
    STEP_TOGETHER,
    STEP_RELAY_PAUSED,
    STEP_REPEAT,
    STEP_FREE_PLAY,
    STEP_WAIT,
    STEP_START_CLOCK,
    STEP_WAIT_UNTIL,
    STEP_AWAIT_OWED,
    STEP_SORT,
    STEP_STRADDLE,
    STEP_KEEP_NUMBER,
    STEP_EXPECT,
    STEP_FORBID,
    STEP_CLOSED,
    STEP_ALIVE,
    STEP_STILL_OPEN,
    STEP_REQUIRE,
    STEP_SHOWN
} step_kind;

/* Expressions and texts are kept as written, and are NULL where the step has none. */
typedef struct {
    step_kind kind;
    unsigned line;
    char *words;                                 /* the storage that the strings below point into */
    range_list who;                              /* of a `repeat`: its `until` clients */
    range_list named;                            /* the names that `sort` or `straddle` gives */
    size_t label;                                /* which `from` label, from 1; 0 for none */
    bool small_buffer;                           /* of the connections that it opens */
    bool is_unreliable, is_unpaced, is_numbered; /* of a message; `count` may give the number */
    coproto_rule rule;                           /* its [ID], or that of `shown` */
    const char *text;                            /* to send, or a pattern; NULL for the pattern $sent */
    const char *count, *duration;
    const char *left, *comparison,
        *right;          /* of `keep-number`, the first is the name and the last the member */
    const char *reason;  /* of a `require`: why the scenario is skipped if it does not hold */
    size_t block_length; /* how many of the following steps are inside this block */
} step;

struct script_body {
    LIST(step) steps;
    name_table names;
    LIST(const char *) numbers; /* the names that `keep-number` gives */
    size_t unique_values;       /* about how many values of $n it draws */
    char *misfit;               /* why it cannot be played under the limits that it was read with, or NULL */
};

/* Its index among the body's `numbers`, or SIZE_MAX. */
static inline size_t steps_find_number(const script_body *body, span name) {
    for (size_t i = 0; i < body->numbers.count; i++) {
        if (span_is(name, body->numbers.items[i])) {
            return i;
        }
    }
    return SIZE_MAX;
}

#endif
