#include "run/case_recorder.h"

#include "results/by_rule.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* A longer transcript is kept only for the first case that breaks a rule. */
enum { SHORT_RECORD = 100000 };

static char *copy_or_null(const char *string) {
    return string != NULL ? memory_copy(string, strlen(string)) : NULL;
}

static char *rerun_command(const run_plan *plan, const scenario *played) {
    const char *within = played->name + script_stem_length(played->file);
    char *selector = played->built_in ? copy_or_null(played->name)
                                      : string_printf("%s%s%s", played->file, *within == '/' ? ":" : "",
                                                      *within == '/' ? within + 1 : "");
    text command = {0};
    text_add_string(&command, plan->rerun);
    text_add_shell_word(&command, selector);
    free(selector);
    return command.bytes;
}

void case_recorder_init(case_recorder *recorder, const run_plan *plan, const scenario_list *scenarios,
                        run_results *results) {
    *recorder = (case_recorder){.plan = plan, .scenarios = scenarios, .results = results};
    pthread_mutex_init(&recorder->lock, NULL);
    FOR_EACH_RULE(rule) {
        recorder->first_to_break[rule][0] = recorder->first_to_break[rule][1] = SIZE_MAX;
    }
    for (size_t i = 0; i < scenarios->count; i++) {
        const scenario *played = &scenarios->items[i];
        case_result blank = {.name = copy_or_null(played->name),
                             .title = copy_or_null(played->title),
                             .file = copy_or_null(played->file),
                             .case_file = copy_or_null(played->case_file),
                             .case_line = played->case_line,
                             .rerun = rerun_command(plan, played),
                             .rules = played->rules,
                             .is_built_in = played->built_in};
        LIST_ADD(results->cases, blank);
    }
}

void case_recorder_free(case_recorder *recorder) {
    pthread_mutex_destroy(&recorder->lock);
}

static void note_ended(case_recorder *recorder, const case_result *ended) {
    recorder->ended++;
    if (recorder->plan->progress != NULL) {
        recorder->plan->progress(ended, recorder->ended, recorder->scenarios->count);
    }
}

/* Returns whether the case is the first to break one of the rules. */
static bool take_findings(case_recorder *recorder, size_t index, trial *result) {
    case_result *ended = &recorder->results->cases.items[index];
    bool is_first = false;
    finding_list_free(&ended->findings);
    ended->findings = result->outcome.findings;
    result->outcome.findings = (finding_list){0};
    for (size_t i = 0; i < ended->findings.count; i++) {
        coproto_rule rule = ended->findings.items[i].rule;
        if (coproto_rule_level(rule) == COPROTO_MUST) {
            ended->outcome = VERDICT_FAIL;
        } else if (ended->outcome != VERDICT_FAIL) {
            ended->outcome = VERDICT_WARN;
        }
        size_t *first = &recorder->first_to_break[rule][rule_set_has(&ended->rules, rule)];
        if (index < *first) {
            *first = index;
            is_first = true;
        }
    }
    free(ended->relay_output);
    ended->relay_output = result->relay_output;
    result->relay_output = NULL;
    return is_first;
}

static void save_capture(case_recorder *recorder, const char *name, const trial *result) {
    char *path = string_printf("%s/%s.jsonl", recorder->plan->save, name);
    for (char *slash = path + strlen(recorder->plan->save) + 1; (slash = strchr(slash, '/')) != NULL;) {
        *slash = '_';
    }
    if (!trial_save(result, path)) {
        LIST_ADD(recorder->results->notes,
                 string_printf("%s could not be saved: %s.", path, strerror(errno)));
    }
    free(path);
}

void case_recorder_add(case_recorder *recorder, size_t index, trial *result) {
    case_result *ended = &recorder->results->cases.items[index];
    pthread_mutex_lock(&recorder->lock);
    if (recorder->plan->save != NULL && result->outcome.findings.count > 0) {
        save_capture(recorder, ended->name, result);
    }
    ended->duration = result->duration;
    if (rule_count(&ended->rules) == 0) {
        /* It names none, as a capture does. */
        ended->reached = result->outcome.exercised;
    }
    ended->soak = result->outcome.soak;
    recorder->results->choices |= result->outcome.choices;
    bool is_short =
        result->outcome.findings.count > 0 && transcript_bytes(&result->outcome.record) < SHORT_RECORD;
    if (take_findings(recorder, index, result) || is_short) {
        ended->record = result->outcome.record;
        result->outcome.record = (transcript){0};
    }
    if (ended->findings.count == 0 && result->outcome.skipped != NULL) {
        ended->outcome = VERDICT_SKIP;
        ended->skip_reason = copy_or_null(result->outcome.skipped);
    }
    note_ended(recorder, ended);
    pthread_mutex_unlock(&recorder->lock);
}

void case_recorder_amend(case_recorder *recorder, size_t index, trial *result) {
    case_result *ended = &recorder->results->cases.items[index];
    pthread_mutex_lock(&recorder->lock);
    if (ended->outcome != VERDICT_FAIL || ended->record.events.count == 0) {
        result->outcome.findings.items[0].place = recorder->scenarios->items[index].line;
        result->outcome.findings.items[0].time = COPROTO_NEVER;
        take_findings(recorder, index, result);
        free(ended->skip_reason);
        ended->skip_reason = NULL;
    }
    pthread_mutex_unlock(&recorder->lock);
}

void case_recorder_skip(case_recorder *recorder, size_t index, const char *reason) {
    case_result *ended = &recorder->results->cases.items[index];
    pthread_mutex_lock(&recorder->lock);
    ended->outcome = VERDICT_SKIP;
    ended->skip_reason = copy_or_null(reason);
    note_ended(recorder, ended);
    pthread_mutex_unlock(&recorder->lock);
}
