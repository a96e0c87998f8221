#include "run/trial.h"

#include "capture/capture.h"
#include "driver/pacing.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

enum { LAST_RUNG = 2, MOST_TRIES = 5, MOST_RESTARTS = 30, MOST_OVERLOAD = 5 };

/* Past this, the runner's own delay may have spoiled a rate or a timeout. */
#define TOLERATED_LATENESS (150 * COPROTO_MILLISECOND)

#define LONG_WAIT (30 * COPROTO_SECOND)

static coproto_time settle_at(ledger *shared, unsigned rung) {
    static const struct {
        coproto_time factor, milliseconds;
    } RUNGS[LAST_RUNG + 1] = {{1, 0}, {2, 25}, {3, 200}};
    return RUNGS[rung].factor * ledger_settle(shared) +
           (coproto_time)((double)(RUNGS[rung].milliseconds * COPROTO_MILLISECOND) * shared->patience);
}

/* The rules that the transcript shows broken with no trust in the settle time. */
static rule_set proven_rules(const drive_outcome *outcome, judge_settings judging) {
    rule_set proven = {0};
    if (outcome->record.lacks_beginning) {
        /* That is a soak, which never settles. */
        for (size_t i = 0; i < outcome->findings.count; i++) {
            rule_set_merge(&proven, &outcome->findings.items[i].suspects);
        }
        return proven;
    }
    judging.ignore_settled = true;
    judge *second = judge_new(&judging);
    coproto_time end = 0;
    for (size_t i = 0; i < outcome->record.events.count; i++) {
        judge_feed(second, &outcome->record.events.items[i]);
    }
    for (size_t i = 0; i < outcome->findings.count; i++) {
        end = outcome->findings.items[i].time > end ? outcome->findings.items[i].time : end;
    }
    judge_finish(second, end + COPROTO_MILLISECOND);
    const finding_list *findings = &judge_result(second)->findings;
    for (size_t i = 0; i < findings->count; i++) {
        rule_set_merge(&proven, &findings->items[i].suspects);
    }
    judge_free(second);
    return proven;
}

/* On a machine with several times more work than cores, a legal relay can miss any fixed deadline. */
static double overload(void) {
    double load = 0;
    getloadavg(&load, 1);
    return fmin(fmax(load / (2 * (double)sysconf(_SC_NPROCESSORS_ONLN)), 1), MOST_OVERLOAD);
}

static bool has_overdue(const finding_list *findings) {
    for (size_t i = 0; i < findings->count; i++) {
        if (findings->items[i].overdue) {
            return true;
        }
    }
    return false;
}

/* `clean`: nothing of an earlier scenario can have been left, and the allowances were the full ones. */
static bool is_conclusive(lane *on, const drive_outcome *outcome, const judge_settings *judging, bool clean) {
    rule_set proven = {0};
    bool rejudged = false;
    for (size_t i = 0; i < outcome->findings.count; i++) {
        coproto_rule rule = outcome->findings.items[i].rule;
        if (coproto_rule_has(rule, COPROTO_SHOWS_IN_ONE_LINE) || ledger_has_confirmed(on->shared, rule)) {
            if (coproto_rule_level(rule) == COPROTO_MUST) {
                return true;
            }
            continue;
        }
        if (clean && !rejudged) {
            proven = proven_rules(outcome, *judging);
            rejudged = true;
        }
        if (!rule_set_has(&proven, rule)) {
            return false;
        }
    }
    return true;
}

static void keep_relay_output(lane *on, trial *result) {
    text output = {0};
    link_relay_output(on->link, &output);
    if (output.length > 0) {
        result->relay_output = output.bytes;
    } else {
        text_free(&output);
    }
}

bool trial_check_relay(lane *on, trial *result) {
    text how = {0};
    if (!lane_is_out(on, &how)) {
        text_free(&how);
        return false;
    }
    drive_outcome *outcome = &result->outcome;
    const finding *first = finding_list_first_must(&outcome->findings);
    const event *last = outcome->record.events.count > 0
                            ? &outcome->record.events.items[outcome->record.events.count - 1]
                            : NULL;
    finding outage = {.rule = COPROTO_FRM_9,
                      .message = string_printf("the relay stopped serving"),
                      .expected = string_printf("a relay that stays up"),
                      .actual = how.bytes,
                      .connection = first != NULL ? first->connection : 0,
                      .time = first != NULL ? first->time : COPROTO_NEVER,
                      .place = first != NULL ? first->place : 0};
    if (first == NULL && last != NULL) {
        outage.place = last->place;
    }
    rule_set_add(&outage.suspects, COPROTO_FRM_9);
    finding_list_free(&outcome->findings);
    LIST_ADD(outcome->findings, outage);
    keep_relay_output(on, result);
    /* A crash closes connections, but not by choice. */
    outcome->choices = 0;
    result->relay_out = true;
    if (lane_can_restart(on)) {
        lane_stop(on);
    }
    return true;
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

static void tidy_up(lane *on, const drive_outcome *outcome) {
    const finding *must = finding_list_first_must(&outcome->findings);
    bool backlog = rule_set_has_trait(&outcome->exercised, COPROTO_TEST_LEAVES_BACKLOG);
    if (backlog ||
        (lane_can_restart(on) && must != NULL && coproto_rule_has(must->rule, COPROTO_BREACH_LINGERS) &&
         ledger_count(on->shared, &on->shared->restarts) <= MOST_RESTARTS)) {
        lane_recover(on);
    }
}

void trial_play(lane *on, const scenario *played, allowances allowed, trial *result) {
    drive_outcome *outcome = &result->outcome;
    coproto_time began = link_now(on->link);
    lane_play(on, played, allowed, outcome, &result->judging);
    result->duration = link_now(on->link) - began;
    result->late = (double)link_lateness(on->link) > TOLERATED_LATENESS * on->shared->patience;
    ledger_attribute(on->shared, played, &outcome->findings);
    if (outcome->interrupted || outcome->record.events.count == 0) {
        return;
    }
    /* A relay that never answered anything has no service to lose, and breaks SES-1 instead. */
    bool answered = transcript_has(&outcome->record, EVENT_RECEIVE);
    on->has_answered |= answered;
    bool troubled = finding_list_first_must(&outcome->findings) != NULL || outcome->skipped != NULL;
    if (troubled && on->has_answered && trial_check_relay(on, result)) {
        result->found_out = !answered && !result->judging.fresh_relay;
    }
}

bool trial_proves(const trial *result, coproto_rule rule, ledger *shared) {
    judge_settings judging = result->judging;
    judging.real_traffic = !judging.fresh_relay;
    judging.deadline = (coproto_time)((double)ledger_deadline(shared, false) * overload());
    rule_set proven = proven_rules(&result->outcome, judging);
    return !result->late && rule_set_has(&proven, rule);
}

typedef enum { TRY_DECIDED, TRY_AGAIN, TRY_AGAIN_LATE, TRY_RELAY_OUT } try_end;

static try_end try_once(lane *on, const scenario *played, unsigned rung, bool is_first, bool plain,
                        trial *result) {
    allowances allowed = {settle_at(on->shared, rung), ledger_deadline(on->shared, rung == 0), plain};
    bool brisk = allowed.deadline < ledger_deadline(on->shared, false);
    if (!is_first && on->relay.kind != TARGET_SIMULATED &&
        !rule_set_has_trait(&played->rules, COPROTO_ABOUT_DELAY)) {
        allowed.deadline = (coproto_time)((double)allowed.deadline * overload());
    }
    if (rung > 0 && !on->fresh) {
        lane_pause(on, allowed.settle);
    }
    trial_play(on, played, allowed, result);
    const drive_outcome *outcome = &result->outcome;
    bool late = result->late;
    if (result->relay_out) {
        return TRY_RELAY_OUT;
    }
    if (outcome->interrupted || outcome->record.events.count == 0) {
        return TRY_DECIDED;
    }
    if (outcome->findings.count == 0) {
        bool hasty = rung == 0 && (late || (brisk && result->duration >= allowed.deadline));
        return outcome->skipped != NULL && hasty ? TRY_AGAIN : TRY_DECIDED;
    }
    /* A relay that was starved of the processor misses deadlines too, so that has to happen twice. */
    bool may_be_starved = is_first && played->waiting < LONG_WAIT && has_overdue(&outcome->findings);
    bool clean = (rung > 0 || result->judging.fresh_relay) && !brisk && !late && !may_be_starved;
    if (is_conclusive(on, outcome, &result->judging, clean)) {
        return TRY_DECIDED;
    }
    if (late) {
        return TRY_AGAIN_LATE;
    }
    return rung == LAST_RUNG ? TRY_DECIDED : TRY_AGAIN;
}

bool trial_run(lane *on, const scenario *played, bool plain, trial *result, text *error) {
    /* Beside a slow scenario's waits, a longer settle time costs nothing. */
    unsigned rung = played->waiting >= SCENARIO_SLOW ? 1 : 0;
    size_t first_findings = 0;
    *result = (trial){0};
    for (unsigned tries = 1;; tries++) {
        if (!trial_prepare(on, played, error)) {
            return false;
        }
        try_end end = try_once(on, played, rung, tries == 1, plain, result);
        if (end == TRY_RELAY_OUT) {
            return true;
        }
        first_findings = tries == 1 ? result->outcome.findings.count : first_findings;
        if (end == TRY_DECIDED) {
            break;
        }
        if (tries == MOST_TRIES) {
            finding_list_free(&result->outcome.findings);
            free(result->outcome.skipped);
            result->outcome.skipped =
                string_printf("this machine was too busy for a verdict; raise --patience");
            break;
        }
        tidy_up(on, &(drive_outcome){.exercised = result->outcome.exercised});
        trial_free(result);
        rung += rung < LAST_RUNG;
    }
    if (result->outcome.findings.count < first_findings) {
        ledger_lengthen_settle(on->shared);
    }
    if (result->outcome.findings.count > 0) {
        keep_relay_output(on, result);
        ledger_confirm(on->shared, &result->outcome.findings, plain ? played : NULL);
    }
    if (!result->outcome.interrupted) {
        tidy_up(on, &result->outcome);
    }
    return true;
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
    free(result->relay_output);
    *result = (trial){0};
}
