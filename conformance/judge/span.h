/* The judge never sees the moment at which the relay handles something, only a span that holds it: from
 * the sending until evidence, a settle mark or the deadline shows it done. So a question has three answers.
 * A packet is forbidden only on no, and owed only on yes. */
#ifndef JUDGE_SPAN_H
#define JUDGE_SPAN_H

#include <coproto/limits.h>

#define NEVER COPROTO_NEVER

typedef enum { NO, MAYBE, YES } certainty;

static inline certainty both(certainty a, certainty b) {
    return a < b ? a : b;
}

static inline certainty either(certainty a, certainty b) {
    return a > b ? a : b;
}

static inline certainty opposite(certainty a) {
    return (certainty)(YES - a);
}

static inline certainty surely(bool holds) {
    return holds ? YES : NO;
}

/* The answer if there is no telling which of the two is right. */
static inline certainty one_of(certainty a, certainty b) {
    return a == b ? a : MAYBE;
}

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
