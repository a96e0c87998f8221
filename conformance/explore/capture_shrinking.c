#include "explore/capture_shrinking.h"

#include "explore/reproducer_script.h"
#include "explore/session_play.h"
#include "replay/lead_ups.h"
#include "run/opening_cases.h"
#include "support/clock.h"

#include <stdlib.h>

static const finding *sought_in(const finding_list *findings, coproto_rule rule) {
    const finding *same = finding_list_under(findings, rule);
    const finding *must = finding_list_first_must(findings);
    return same != NULL ? same : must;
}

static triage_result shrink_lead_up(lane *on, const session *played, coproto_rule rule, coproto_time ends,
                                    text *script, text *error) {
    play_terms terms = {.settle = 2 * timing_settle(on->timing), .deadline = timing_deadline(on->timing)};
    trial tried;
    lane_retire_used(on);
    coproto_time began = clock_now();
    if (!session_play(on, played, COPROTO_RULE_NONE, terms, &tried, error)) {
        return TRIAGE_NOT_SEEN_AGAIN;
    }
    const finding *found = sought_in(&tried.outcome.findings, rule);
    reproducer made = {0};
    triage_result result =
        found == NULL ? TRIAGE_NOT_SEEN_AGAIN
                      : triage_reproduce(
                            on, (triage_request){played, 1, found, clock_now() - began, .ends = ends}, &made);
    if (result == TRIAGE_CONFIRMED) {
        reproducer_script_write(&made.shortest, made.shown.outcome.findings.items[made.finding].rule,
                                "a capture", script);
    }
    reproducer_free(&made);
    trial_free(&tried);
    return result;
}

triage_result capture_shrink(const run_plan *plan, capture_fault fault, text *script, text *error) {
    session_list lead_ups = lead_ups_to(fault.of, replay_plan_time_at(fault.of, fault.place));
    coproto_time ends = clock_now() + fault.duration;
    relay_timing timing;
    breach_tally tally = {0};
    run_results unused = {0};
    timing_init(&timing, plan->patience);
    lane on = {.relay = plan->relay, .timing = &timing, .tally = &tally, .cutoff.at = ends};
    triage_result result = TRIAGE_NOT_SEEN_AGAIN;
    bool is_up = opening_cases_measure(plan, &on, &unused, error);
    for (size_t i = 0; i < lead_ups.count; i++) {
        if (is_up && result == TRIAGE_NOT_SEEN_AGAIN && error->length == 0 && !lane_must_stop(&on)) {
            result = shrink_lead_up(&on, &lead_ups.items[i], fault.rule, ends, script, error);
        }
        session_free(&lead_ups.items[i]);
    }
    if (result != TRIAGE_CONFIRMED && lane_must_stop(&on)) {
        result = TRIAGE_OUT_OF_TIME;
        text_clear(error);
    }
    lane_stop(&on);
    free(lead_ups.items);
    run_results_free(&unused);
    timing_free(&timing);
    return result;
}
