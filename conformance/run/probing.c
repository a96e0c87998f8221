#include "run/probing.h"

#include <string.h>

#define RECOVERY_LIMIT (20 * COPROTO_SECOND)
#define RECOVERY_PAUSE (250 * COPROTO_MILLISECOND)

enum { LONGER_PROBE_DEADLINES = 5 };

static void play_probe(lane *on, const char *steps, coproto_time deadline, drive_outcome *outcome) {
    scenario_list probe = {0};
    text error = {0};
    memory_require(script_read_text("probe", steps, strlen(steps), &on->relay.limits, &probe, &error));
    lane_play(on, &probe.items[0], (play_terms){.settle = timing_settle(on->timing), .deadline = deadline},
              outcome);
    scenario_list_free(&probe);
    text_free(&error);
}

static relay_health health_within(lane *on, coproto_time deadline, text *how) {
    drive_outcome outcome;
    play_probe(on, "open probe", deadline, &outcome);
    bool silent = !outcome.interrupted && !transcript_has(&outcome.record, EVENT_RECEIVE);
    bool refused = transcript_has(&outcome.record, EVENT_RELAY_CLOSE) && outcome.findings.count > 0 &&
                   !outcome.findings.items[0].overdue;
    drive_outcome_free(&outcome);
    if (!silent) {
        return RELAY_SERVING;
    }
    bool down = link_relay_is_down(on->link, how);
    lane_count_attempt(on);
    if (down || refused) {
        return down ? RELAY_DOWN : RELAY_SERVING;
    }
    text_add_string(how, "the relay no longer answers a new connection");
    return RELAY_SILENT;
}

relay_health relay_probe(lane *on, text *how) {
    return health_within(on, timing_deadline(on->timing), how);
}

relay_health relay_probe_longer(lane *on) {
    text how = {0};
    relay_health health =
        health_within(on, LONGER_PROBE_DEADLINES * timing_deadline_under_load(on->timing), &how);
    text_free(&how);
    return health == RELAY_SERVING ? RELAY_PAUSED : RELAY_DOWN;
}

bool relay_plays_cleanly(lane *on, const char *steps) {
    drive_outcome outcome;
    play_probe(on, steps, timing_deadline(on->timing), &outcome);
    bool is_clean = outcome.skipped == NULL && finding_list_first_must(&outcome.findings) == NULL;
    drive_outcome_free(&outcome);
    return is_clean;
}

void relay_recover(lane *on) {
    if (lane_can_restart(on)) {
        lane_stop(on);
        return;
    }
    coproto_time give_up = link_now(on->link) + RECOVERY_LIMIT;
    while (!relay_plays_cleanly(on, "join probe") && link_now(on->link) < give_up &&
           link_interrupted() == 0) {
        lane_pause(on, RECOVERY_PAUSE);
    }
}
