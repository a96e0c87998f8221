/* What a run is asked to do, apart from its scenarios. */
#ifndef RUN_PLAN_H
#define RUN_PLAN_H

#include "link/link.h"
#include "results/results.h"
#include "run/progress_watch.h"

typedef struct {
    target relay;
    double patience;
    uint32_t jobs;              /* relays at once; 0 to choose */
    bool is_whole_suite;        /* no selector asked for its extra cases */
    const char *rerun;          /* the command that, with a selector added, runs one case */
    char *const *capture_paths; /* for each scenario, where it is saved if it breaks a rule; or NULL */
    progress_display progress;
} run_plan;

#endif
