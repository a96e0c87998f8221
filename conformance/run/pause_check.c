#include "run/pause_check.h"

#include "run/probing.h"

#include <stdlib.h>

/* The wait lets every thread of the relay block before it is paused. */
static bool survives(lane *on, const char *block) {
    char *steps = string_printf("join alice bob\nopen carol\nwait 20ms\n%s\n"
                                "alice > {\"type\":\"worldState\",\"gameHour\":1,\"gameDaysPassed\":$n}\n"
                                "end\njoin carol dave\n",
                                block);
    bool is_clean = relay_plays_cleanly(on, steps);
    free(steps);
    return is_clean;
}

static bool restart(lane *on, text *error) {
    lane_stop(on);
    return lane_start(on, error);
}

bool pause_check(lane *on, run_results *results, text *error) {
    if (on->relay.kind != TARGET_LAUNCH || survives(on, "relay-paused")) {
        return true;
    }
    if (!restart(on, error)) {
        return false;
    }
    on->relay.never_pause = survives(on, "together");
    if (on->relay.never_pause) {
        LIST_ADD(results->notes,
                 string_printf("The relay failed after a pause (SIGSTOP and SIGCONT), so it was "
                               "not paused again. Events of one instant only raced."));
    }
    return restart(on, error);
}
