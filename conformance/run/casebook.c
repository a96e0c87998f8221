#include "run/casebook.h"

#include "report/by_rule.h"
#include "report/report.h"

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

void casebook_init(casebook *book, const run_plan *plan, const scenario_list *scenarios,
                   run_results *results) {
    *book = (casebook){.plan = plan, .scenarios = scenarios, .results = results};
    pthread_mutex_init(&book->lock, NULL);
    book->taken = memory_new(scenarios->count * sizeof *book->taken);
    FOR_EACH_RULE(rule) {
        book->first_to_break[rule][0] = book->first_to_break[rule][1] = NO_CASE;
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

void casebook_free(casebook *book) {
    free(book->taken);
    pthread_mutex_destroy(&book->lock);
}

static bool is_left(const casebook *book, size_t index, bool slow) {
    return !book->taken[index] && (book->scenarios->items[index].waiting >= COPROTO_SECOND) == slow;
}

size_t casebook_take(casebook *book, bool slow) {
    const scenario *all = book->scenarios->items;
    size_t chosen = NO_CASE;
    pthread_mutex_lock(&book->lock);
    for (size_t i = 0; i < book->scenarios->count; i++) {
        /* The longest first, so that they end along with the rest. */
        if (is_left(book, i, slow) && (chosen == NO_CASE || all[i].waiting > all[chosen].waiting)) {
            chosen = i;
        }
    }
    if (chosen != NO_CASE) {
        book->taken[chosen] = true;
    }
    pthread_mutex_unlock(&book->lock);
    return chosen;
}

size_t casebook_take_named(casebook *book, const char *name) {
    size_t chosen = NO_CASE;
    pthread_mutex_lock(&book->lock);
    for (size_t i = 0; i < book->scenarios->count && chosen == NO_CASE; i++) {
        const scenario *candidate = &book->scenarios->items[i];
        if (!book->taken[i] && candidate->built_in && strcmp(candidate->name, name) == 0) {
            book->taken[i] = true;
            chosen = i;
        }
    }
    pthread_mutex_unlock(&book->lock);
    return chosen;
}

size_t casebook_count_left(casebook *book, bool slow) {
    size_t count = 0;
    pthread_mutex_lock(&book->lock);
    for (size_t i = 0; i < book->scenarios->count; i++) {
        count += is_left(book, i, slow);
    }
    pthread_mutex_unlock(&book->lock);
    return count;
}

static void note_ended(casebook *book, const case_result *ended) {
    book->ended++;
    if (book->plan->progress != NULL) {
        report_progress(book->plan->progress, ended, book->ended, book->scenarios->count);
    }
}

/* Returns whether the case is the first to break one of the rules. */
static bool take_findings(casebook *book, size_t index, trial *result) {
    case_result *ended = &book->results->cases.items[index];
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
        size_t *first = &book->first_to_break[rule][rule_set_has(&ended->rules, rule)];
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

static void save_capture(casebook *book, const char *name, const trial *result) {
    char *path = string_printf("%s/%s.jsonl", book->plan->save, name);
    for (char *slash = path + strlen(book->plan->save) + 1; (slash = strchr(slash, '/')) != NULL;) {
        *slash = '_';
    }
    if (!trial_save(result, path)) {
        LIST_ADD(book->results->notes, string_printf("%s could not be saved: %s.", path, strerror(errno)));
    }
    free(path);
}

void casebook_record(casebook *book, size_t index, trial *result) {
    case_result *ended = &book->results->cases.items[index];
    pthread_mutex_lock(&book->lock);
    if (book->plan->save != NULL && result->outcome.findings.count > 0) {
        save_capture(book, ended->name, result);
    }
    ended->duration = result->duration;
    if (rule_count(&ended->rules) == 0) {
        /* It names none, as a capture does. */
        ended->reached = result->outcome.exercised;
    }
    ended->soak = result->outcome.soak;
    book->results->choices |= result->outcome.choices;
    bool is_short =
        result->outcome.findings.count > 0 && transcript_bytes(&result->outcome.record) < SHORT_RECORD;
    if (take_findings(book, index, result) || is_short) {
        ended->record = result->outcome.record;
        result->outcome.record = (transcript){0};
    }
    if (ended->findings.count == 0 && result->outcome.skipped != NULL) {
        ended->outcome = VERDICT_SKIP;
        ended->skip_reason = copy_or_null(result->outcome.skipped);
    }
    note_ended(book, ended);
    pthread_mutex_unlock(&book->lock);
}

void casebook_amend(casebook *book, size_t index, trial *result) {
    case_result *ended = &book->results->cases.items[index];
    pthread_mutex_lock(&book->lock);
    if (ended->outcome != VERDICT_FAIL || ended->record.events.count == 0) {
        result->outcome.findings.items[0].place = book->scenarios->items[index].line;
        result->outcome.findings.items[0].time = COPROTO_NEVER;
        take_findings(book, index, result);
        free(ended->skip_reason);
        ended->skip_reason = NULL;
    }
    pthread_mutex_unlock(&book->lock);
}

void casebook_skip(casebook *book, case_filter *picks, unsigned detail, const char *reason) {
    pthread_mutex_lock(&book->lock);
    for (size_t i = 0; i < book->scenarios->count; i++) {
        if (!book->taken[i] && (picks == NULL || picks(&book->scenarios->items[i], detail))) {
            case_result *ended = &book->results->cases.items[i];
            book->taken[i] = true;
            ended->outcome = VERDICT_SKIP;
            ended->skip_reason = copy_or_null(reason);
            note_ended(book, ended);
        }
    }
    pthread_mutex_unlock(&book->lock);
}
