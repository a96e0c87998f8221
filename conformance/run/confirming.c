#include "run/confirming.h"

#include "run/doubts.h"
#include "run/evidence.h"
#include "run/loss_replays.h"
#include "run/probing.h"

#include <stdlib.h>

enum { MOST_RESTARTS = 30 };

typedef struct {
    lane *on;
    const scenario *played;
    text *error;
    loss_list not_lost;
} confirmation;

static play_terms terms_for(const confirmation *self, try_summary next, const omissions *left_out) {
    static const struct {
        coproto_time factor, milliseconds;
    } SETTLE[RETRY_LAST_LEVEL + 1] = {{1, 0}, {2, 25}, {3, 200}};
    const lane *on = self->on;
    play_terms terms = {.settle =
                            SETTLE[next.level].factor * timing_settle(on->timing) +
                            timing_stretch(on->timing, SETTLE[next.level].milliseconds * COPROTO_MILLISECOND),
                        .deadline = next.level == 0 ? lane_first_deadline(on) : timing_deadline(on->timing),
                        .left_out = left_out};
    if (next.number > 1 && on->relay.kind != TARGET_SIMULATED &&
        !rule_set_has_trait(&self->played->rules, COPROTO_ABOUT_DELAY)) {
        terms.deadline = timing_deadline_under_load(on->timing);
    }
    return terms;
}

static void summarise(const lane *on, const trial *result, try_summary *tried) {
    const finding_list *findings = &result->outcome.findings;
    tried->on_new_relay = result->judging.fresh_relay;
    tried->had_short_deadline = result->judging.deadline < timing_deadline(on->timing);
    tried->findings = evidence_of(result, on->tally);
    tried->missed_something = tried->found_at_start = false;
    coproto_time start_ends = result->outcome.record.events.items[0].time + timing_deadline(on->timing);
    for (size_t i = 0; i < findings->count; i++) {
        tried->missed_something |= findings->items[i].overdue;
        tried->found_at_start |= findings->items[i].time <= start_ends;
    }
    tried->was_skipped = result->outcome.skipped != NULL;
    tried->outlasted_deadline = result->duration >= result->judging.deadline;
    tried->runner_was_late = result->late;
    tried->has_hung_before |= tried->relay != RELAY_SERVING || on->tally->is_confirmed[COPROTO_FRM_9];
    tried->has_hang_vanished = on->tally->has_hang_vanished;
    tried->was_out_before = result->was_out_before;
    tried->relay = result->relay;
}

static retry_decision decide(lane *on, trial *result, try_summary *tried) {
    if (result->outcome.interrupted || result->outcome.record.events.count == 0) {
        return RETRY_ACCEPT;
    }
    summarise(on, result, tried);
    if (retry_decide(*tried) == RETRY_PROBE_LONGER) {
        tried->relay = result->relay = relay_probe_longer(on);
    }
    return retry_decide(*tried);
}

static bool leaves_relay_wrong(lane *on, const finding_list *findings) {
    const finding *must = finding_list_first_must(findings);
    return lane_can_restart(on) && must != NULL && coproto_rule_has(must->rule, COPROTO_BREACH_LINGERS) &&
           ++on->tally->restarts <= MOST_RESTARTS;
}

static void tidy_up(lane *on, const trial *result, bool is_accepted) {
    const drive_outcome *outcome = &result->outcome;
    if (result->relay == RELAY_SILENT || result->relay == RELAY_DOWN) {
        lane_retire_used(on);
    } else if (!outcome->interrupted &&
               (result->relay == RELAY_PAUSED ||
                rule_set_has_trait(&outcome->exercised, COPROTO_TEST_LEAVES_BACKLOG) ||
                (is_accepted && leaves_relay_wrong(on, &outcome->findings)))) {
        relay_recover(on);
    }
}

static void withhold_verdict(trial *result) {
    finding_list_free(&result->outcome.findings);
    free(result->outcome.skipped);
    result->outcome.skipped = string_printf("this machine was too busy for a verdict; raise --patience");
    result->relay = RELAY_SERVING;
    result->was_out_before = false;
}

static bool play_until_trusted(void *user, const omissions *left_out, trial *result) {
    confirmation *self = user;
    lane *on = self->on;
    /* Beside a slow scenario's waits, a longer settle time costs nothing. */
    try_summary tried = {.level = self->played->waiting >= SCENARIO_SLOW ? 1 : 0,
                         .can_restart = lane_can_restart(on)};
    size_t first_findings = 0;
    retry_decision decision = RETRY_PLAY_AGAIN;
    *result = (trial){0};
    while (decision == RETRY_PLAY_AGAIN) {
        trial_free(result);
        if (!trial_prepare(on, self->played, self->error)) {
            return false;
        }
        tried.number++;
        play_terms terms = terms_for(self, tried, left_out);
        if (tried.level > 0 && !on->fresh) {
            lane_pause(on, terms.settle);
        }
        if (!loss_replays_play(on, self->played, terms, &self->not_lost, result, self->error)) {
            return false;
        }
        first_findings = tried.number == 1 ? result->outcome.findings.count : first_findings;
        decision = decide(on, result, &tried);
        if (decision == RETRY_ACCEPT && result->outcome.findings.count > 0) {
            trial_keep_relay_output(on, result);
        }
        tidy_up(on, result, decision == RETRY_ACCEPT);
        tried.level += tried.level < RETRY_LAST_LEVEL;
    }
    if (decision == RETRY_GIVE_UP) {
        withhold_verdict(result);
    }
    if (tried.has_hung_before && result->relay == RELAY_SERVING) {
        on->tally->has_hang_vanished = true;
    }
    if (result->outcome.findings.count < first_findings) {
        timing_lengthen_settle(on->timing);
    }
    return true;
}

bool confirm_scenario(lane *on, const scenario *played, trial *result, text *error) {
    confirmation self = {on, played, .error = error};
    bool started = doubts_play_out(on, played, play_until_trusted, &self, result);
    breach_tally_confirm(on->tally, &result->outcome.findings);
    free(self.not_lost.items);
    return started;
}

bool confirm_outage(lane *on, trial *result) {
    text how = {0};
    relay_health health = relay_probe(on, &how);
    try_summary tried = {
        .relay = health, .was_out_before = true, .has_hung_before = on->tally->is_confirmed[COPROTO_FRM_9]};
    if (retry_decide(tried) == RETRY_PROBE_LONGER) {
        health = relay_probe_longer(on);
    }
    bool is_out = health == RELAY_SILENT || health == RELAY_DOWN;
    if (is_out) {
        trial_note_outage(on, result, health, how.bytes);
        lane_retire_used(on);
    }
    text_free(&how);
    return is_out;
}
