/* The judge never sees the moment at which the relay handles something, only a span that holds it: from
 * the sending until evidence, a settle mark or the deadline shows it done. So a question has three answers.
 * A packet is forbidden only on no, and owed only on yes. */
#ifndef JUDGE_SPAN_H
#define JUDGE_SPAN_H

#include <coproto/limits.h>

#define NEVER COPROTO_NEVER

typedef enum { NO, MAYBE, YES } certainty;

typedef struct {
    coproto_time earliest, latest; /* NEVER: it has not happened; it need not have happened */
} time_span;

static inline coproto_time earlier(coproto_time a, coproto_time b) {
    return a < b ? a : b;
}

static inline coproto_time later(coproto_time a, coproto_time b) {
    return a > b ? a : b;
}

#endif
