#include "run/case_recorder.h"

#include "results/by_rule.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static char *copy_or_null(const char *string) {
    return string != NULL ? memory_copy(string, strlen(string)) : NULL;
}

void case_recorder_init(case_recorder *recorder, const run_plan *plan, const scenario_list *scenarios,
                        run_results *results) {
    *recorder = (case_recorder){.plan = plan, .scenarios = scenarios, .results = results};
    memory_require(uv_mutex_init(&recorder->lock) == 0);
    recorder->progress = progress_watch_start(plan->progress, &plan->relay, scenarios);
    for (size_t i = 0; i < scenarios->count; i++) {
        const scenario *played = &scenarios->items[i];
        case_result blank = {.name = copy_or_null(played->name),
                             .title = copy_or_null(played->title),
                             .file = copy_or_null(played->file),
                             .case_file = copy_or_null(played->case_file),
                             .case_line = played->case_line,
                             .rerun = string_printf("%s%s", plan->rerun, played->selector),
                             .aim = {.rules = played->rules, .first_rule = played->first_rule},
                             .is_built_in = played->built_in,
                             .outcome = VERDICT_SKIP};
        LIST_ADD(results->cases, blank);
    }
}

bool case_recorder_mark_interrupted(case_recorder *recorder) {
    recorder->results->ending = WAS_INTERRUPTED;
    bool any_ended = false;
    for (size_t i = 0; i < recorder->results->cases.count; i++) {
        case_result *each = &recorder->results->cases.items[i];
        if (each->outcome == VERDICT_SKIP && each->skip_reason == NULL) {
            each->skip_reason = string_printf("the run was interrupted");
        } else {
            any_ended = true;
        }
    }
    return any_ended;
}

void case_recorder_free(case_recorder *recorder) {
    progress_watch_stop(recorder->progress);
    uv_mutex_destroy(&recorder->lock);
}

static void take_output(case_result *ended, trial *result) {
    free(ended->relay_output);
    ended->relay_output = result->relay_output;
    result->relay_output = NULL;
}

static void save_capture(case_recorder *recorder, const char *path, const trial *result) {
    if (!trial_save(result, path)) {
        LIST_ADD(recorder->results->notes,
                 string_printf("%s could not be saved: %s.", path, strerror(errno)));
    }
}

/* A broken SHOULD that the case is not about says nothing of those that it is about. */
static bool shows_its_point(const case_result *ended) {
    bool shows = ended->outcome == VERDICT_FAIL;
    for (size_t i = 0; i < ended->findings.count; i++) {
        shows |= rule_set_has(&ended->aim.rules, ended->findings.items[i].rule);
    }
    return shows;
}

void case_recorder_add(case_recorder *recorder, size_t index, trial *result) {
    case_result *ended = &recorder->results->cases.items[index];
    const drive_outcome *outcome = &result->outcome;
    if (link_interrupted() != 0) {
        return;
    }
    ended->outcome = VERDICT_PASS;
    /* A case is one worker's alone, so only what the cases share needs the lock. */
    for (size_t i = 0; i < outcome->findings.count; i++) {
        const finding *found = &outcome->findings.items[i];
        case_result_add_finding(ended, found, wire_steps_of(&outcome->record, found));
    }
    ended->is_cut_short = !outcome->played_out;
    if (outcome->skipped != NULL && !shows_its_point(ended)) {
        ended->outcome = VERDICT_SKIP;
        ended->skip_reason = copy_or_null(outcome->skipped);
    }
    if (rule_count(&ended->aim.rules) == 0) {
        /* It names none, as a capture does. */
        ended->reached = outcome->exercised;
    }
    ended->duration = result->duration;
    ended->soak = outcome->soak;
    ended->share = outcome->share;
    ended->unjudged = outcome->unjudged;
    take_output(ended, result);

    uv_mutex_lock(&recorder->lock);
    if (recorder->plan->capture_paths != NULL && outcome->findings.count > 0) {
        save_capture(recorder, recorder->plan->capture_paths[index], result);
    }
    recorder->results->choices |= outcome->choices;
    run_results_note_signs(recorder->results, outcome->signs_of);
    not_judged_add(&recorder->results->unjudged, &outcome->unjudged);
    progress_note_ended(recorder->progress, index);
    uv_mutex_unlock(&recorder->lock);
}

void case_recorder_amend(case_recorder *recorder, size_t index, trial *result) {
    case_result *ended = &recorder->results->cases.items[index];
    if (ended->outcome == VERDICT_FAIL || link_interrupted() != 0) {
        return;
    }
    case_result_drop_findings(ended);
    /* The trial's wire is that of a later case, and would mislead. */
    finding *outage = case_result_add_finding(ended, &result->outcome.findings.items[0], (wire_steps){0});
    outage->place = recorder->scenarios->items[index].line;
    take_output(ended, result);
    free(ended->skip_reason);
    ended->skip_reason = NULL;
}

/* Returns NULL after an interrupt. */
static case_result *end_unplayed(case_recorder *recorder, size_t index, verdict outcome) {
    if (link_interrupted() != 0) {
        return NULL;
    }
    case_result *ended = &recorder->results->cases.items[index];
    ended->outcome = outcome;
    progress_note_ended(recorder->progress, index);
    return ended;
}

void case_recorder_credit(case_recorder *recorder, size_t index, const char *stand_in) {
    case_result *ended = end_unplayed(recorder, index, VERDICT_PASS);
    if (ended != NULL) {
        ended->stand_in = copy_or_null(stand_in);
    }
}

void case_recorder_skip(case_recorder *recorder, size_t index, const char *reason) {
    case_result *ended = end_unplayed(recorder, index, VERDICT_SKIP);
    if (ended != NULL) {
        ended->is_blocked = true;
        ended->skip_reason = copy_or_null(reason);
    }
}

void case_recorder_leave_out(case_recorder *recorder, size_t index, const char *reason) {
    case_result *ended = end_unplayed(recorder, index, VERDICT_SKIP);
    if (ended != NULL) {
        ended->skip_reason = copy_or_null(reason);
    }
}

void case_recorder_note(case_recorder *recorder, char *note) {
    uv_mutex_lock(&recorder->lock);
    LIST_ADD(recorder->results->notes, note);
    uv_mutex_unlock(&recorder->lock);
}
