#include "run/trial.h"

#include "capture/writer.h"
#include "driver/pacing.h"
#include "naming/name.h"
#include "run/kept_findings.h"
#include "run/probing.h"

#include <errno.h>
#include <stdlib.h>

/* Past this, the runner's own delay may have spoiled a rate or a timeout. */
#define TOLERATED_LATENESS (150 * COPROTO_MILLISECOND)

void trial_keep_relay_output(lane *on, trial *result) {
    text output = {0};
    if (result->relay != RELAY_SERVING) {
        /* What stopped it before this case began was printed then. */
        text_add_string(&output, text_string(&result->earlier_output));
    }
    link_relay_output(on->link, &output);
    if (output.length > 0) {
        free(result->relay_output);
        result->relay_output = output.bytes;
    } else {
        text_free(&output);
    }
}

void trial_note_outage(lane *on, trial *result, relay_health health, const char *how) {
    result->relay = health;
    drive_outcome *outcome = &result->outcome;
    const finding *first = finding_list_first_must(&outcome->findings);
    const event *last = outcome->record.events.count > 0
                            ? &outcome->record.events.items[outcome->record.events.count - 1]
                            : NULL;
    finding outage = {.symptoms = SYMPTOM_NO_NOTICE,
                      .rule = COPROTO_FRM_9,
                      .message = string_printf("the relay stopped serving"),
                      .expected = string_printf("a relay that stays up"),
                      .actual = string_printf("%s", how),
                      .connection = first != NULL ? first->connection : 0,
                      .time = first != NULL ? first->time : COPROTO_NEVER,
                      .place = first != NULL ? first->place : 0};
    if (first == NULL && last != NULL) {
        outage.place = last->place;
    }
    rule_set_add(&outage.suspects, COPROTO_FRM_9);
    finding_list_free(&outcome->findings);
    LIST_ADD(outcome->findings, outage);
    trial_keep_relay_output(on, result);
    /* A crash closes connections, but not by choice. */
    outcome->choices = 0;
    outcome->has_own_finding = false;
}

void trial_check_relay(lane *on, trial *result) {
    text how = {0};
    relay_health health = relay_probe(on, &how);
    if (health != RELAY_SERVING) {
        trial_note_outage(on, result, health, how.bytes);
    }
    text_free(&how);
}

bool trial_prepare(lane *on, const scenario *played, text *error) {
    if (on->link != NULL && lane_can_restart(on) && !on->fresh) {
        /* A new relay has counted no attempts, and starts sooner than an old one forgets them. */
        bool must_wait =
            attempt_pacer_free_at(&on->pacer, &on->relay.limits, played->connections) > link_now(on->link);
        if (played->wants_fresh_relay || must_wait) {
            lane_stop(on);
        }
    }
    return lane_start(on, error);
}

static void name_and_select(const scenario *played, finding_list *findings) {
    for (size_t i = 0; i < findings->count; i++) {
        findings->items[i].rule =
            name_finding(&findings->items[i], (scenario_aim){played->rules, played->first_rule});
    }
    finding_list kept = {0};
    for (size_t i = 0; i < findings->count; i++) {
        if (finding_is_kept(findings, i)) {
            LIST_ADD(kept, finding_copy(&findings->items[i]));
        }
    }
    finding_list_free(findings);
    *findings = kept;
}

void trial_play(lane *on, const scenario *played, play_terms terms, trial *result) {
    *result = (trial){0};
    drive_outcome *outcome = &result->outcome;
    link_take_relay_output(on->link, &result->earlier_output);
    coproto_time began = link_now(on->link);
    loss_list own = {0};
    for (size_t i = 0; i < terms.not_lost.count; i++) {
        LIST_ADD(own, terms.not_lost.items[i]);
    }
    terms.not_lost = own;
    result->judging = lane_play(on, played, terms, outcome);
    result->duration = link_now(on->link) - began;
    result->late = outcome->lateness > timing_stretch(on->timing, TOLERATED_LATENESS);
    if (played->is_generated) {
        findings_drop_ambiguous(&outcome->findings, &outcome->unjudged);
    }
    name_and_select(played, &outcome->findings);
    if (outcome->interrupted || outcome->record.events.count == 0) {
        return;
    }
    /* A relay that never answered anything has no service to lose, and breaks SES-1 instead. */
    bool answered = transcript_has(&outcome->record, EVENT_RECEIVE);
    on->has_answered |= answered;
    if (answered) {
        text_free(&result->earlier_output);
    }
    bool troubled = finding_list_first_must(&outcome->findings) != NULL || outcome->skipped != NULL;
    if (troubled && on->has_answered) {
        trial_check_relay(on, result);
        result->was_out_before = result->relay != RELAY_SERVING && !answered && !result->judging.fresh_relay;
    }
}

bool trial_save(const trial *result, const char *path) {
    capture_info info = {.epoch = result->judging.epoch,
                         .from_runner = true,
                         .fresh_relay = result->judging.fresh_relay,
                         .limits = result->judging.limits};
    errno = EFBIG;
    return !result->outcome.record.lacks_beginning && capture_save(path, info, &result->outcome.record);
}

void trial_free(trial *result) {
    drive_outcome_free(&result->outcome);
    free(result->judging.not_lost.items);
    free(result->relay_output);
    text_free(&result->earlier_output);
    *result = (trial){0};
}
