/* The figures that only `explore` has. */
#ifndef RESULTS_EXPLORATION_H
#define RESULTS_EXPLORATION_H

#include <coproto/limits.h>
#include <stddef.h>

typedef struct {
    uint32_t seed;
    uint64_t sessions, steps;
    struct {
        const char *name;
        uint64_t sessions; /* that were not skipped */
    } kinds[6];
    uint64_t failed_sessions; /* those that ended at a broken MUST, confirmed or not */
    bool left_a_likely_fault; /* there was no time to make sure of it */
    bool lost_a_file;         /* a finding could not be written */
} exploration_figures;

/* How an exploration came by a case. The case's `file` is its script, or NULL if none was written. */
typedef struct {
    char *capture;    /* its path, if the finding did not come back */
    const char *kind; /* of the session that first showed it; NULL for a random one */
    uint64_t session; /* its number among those */
    size_t steps;     /* of the script */
    coproto_time seen_after, written_after;
} discovery;

#endif
