/* How far a run has come, at one moment. */
#ifndef RESULTS_RUN_PROGRESS_H
#define RESULTS_RUN_PROGRESS_H

#include "transcript/played_share.h"

#include <stddef.h>

typedef enum {
    AWAITS_NOTHING,
    AWAITS_START,    /* a relay that does not listen yet */
    AWAITS_ATTEMPTS, /* the one source address may not connect again yet */
    AWAITS_CASE,
    AWAITS_REPETITION /* a case that is played once more, to confirm how it ended */
} awaited_kind;

typedef struct {
    size_t done, total;
    bool is_opening;   /* the cases that measure the relay are being played */
    coproto_time left; /* an estimate, or 0 for none */
    /* Of all that the run waits for, what has lasted longest. */
    awaited_kind awaited;
    const char *case_name;
    coproto_time lasted, lasts; /* so far, and at least; the second may be 0 */
    played_share share;         /* if that case is a capture */
} run_progress;

#endif
