/* The verdict of a whole command, and how much it rests on. It is never a pass if nothing of substance was
 * tested, whatever a list of known failures says. */
#ifndef RESULTS_CONCLUSION_H
#define RESULTS_CONCLUSION_H

#include "results/results.h"

typedef struct {
    verdict outcome; /* VERDICT_SKIP if too little was tested */
    /* Why it is no pass, apart from any finding or stale entry; or NULL. A constant. */
    const char *shortfall;
} conclusion;

conclusion conclusion_of(const run_results *results);
/* Of an audit's relay, or its clients. */
verdict run_results_side_verdict(const run_results *results, bool of_relay);

static inline verdict run_results_verdict(const run_results *results) {
    return conclusion_of(results).outcome;
}

#endif
