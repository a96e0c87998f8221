#include "explore/finds.h"

#include "explore/reproducer_script.h"
#include "support/clock.h"
#include "support/output_file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

void finds_init(finds *self, const explore_plan *plan, run_results *results) {
    *self = (finds){.plan = plan, .results = results, .began = clock_now()};
    self->ends = self->began + plan->duration;
    self->supply = (session_supply){.seed = results->explored.seed, .duration = plan->duration};
    _Static_assert(COUNT_OF(results->explored.kinds) == KIND_COUNT, "each kind has its figures");
    for (size_t kind = 0; kind < KIND_COUNT; kind++) {
        results->explored.kinds[kind].name = kinds_name(kind);
    }
    memory_require(uv_mutex_init(&self->lock) == 0);
}

static case_result *entry_for(finds *self, coproto_rule rule) {
    for (size_t i = 0; i < self->results->cases.count; i++) {
        if (self->results->cases.items[i].findings.items[0].rule == rule) {
            return &self->results->cases.items[i];
        }
    }
    return NULL;
}

static void note_missing_kinds(run_results *results) {
    text names = {0};
    for (size_t kind = 0; kind < KIND_COUNT; kind++) {
        if (results->explored.kinds[kind].sessions == 0) {
            text_printf(&names, "%s%s", names.length > 0 ? ", " : "", kinds_name(kind));
        }
    }
    if (names.length > 0) {
        LIST_ADD(results->notes, string_printf("No session of these kinds was played out: %s. They need more "
                                               "--seconds, or more than the relay's limits allow.",
                                               names.bytes));
    }
    text_free(&names);
}

bool finds_finish(finds *self, text *error) {
    if (!self->is_stopped && link_interrupted() == 0) {
        note_missing_kinds(self->results);
    }
    self->results->duration = clock_now() - self->began;
    FOR_EACH_RULE(rule) {
        if (self->rules[rule].is_unsettled && entry_for(self, rule) == NULL) {
            LIST_ADD(self->results->notes,
                     string_printf("A session seemed to break %s, but there was no time to make sure. "
                                   "Explore for longer, with the same seed.",
                                   coproto_rule_id(rule)));
        }
    }
    text_add(error, self->error.bytes, self->error.length);
    text_free(&self->error);
    uv_mutex_destroy(&self->lock);
    return error->length == 0;
}

static void stop(finds *self, const char *cause) {
    self->is_stopped = true;
    if (cause != NULL && self->error.length == 0) {
        text_add_string(&self->error, cause);
    }
}

void finds_stop(finds *self, const char *cause) {
    uv_mutex_lock(&self->lock);
    stop(self, cause);
    uv_mutex_unlock(&self->lock);
}

static bool goes_on(const finds *self) {
    bool has_begun = self->supply.series[RANDOM_SERIES].next > 0;
    return !self->is_stopped && link_interrupted() == 0 && !(has_begun && clock_now() >= self->ends);
}

bool finds_goes_on(finds *self) {
    uv_mutex_lock(&self->lock);
    bool answer = goes_on(self);
    uv_mutex_unlock(&self->lock);
    return answer;
}

session finds_next_session(finds *self, const target *relay, session_id *id) {
    uv_mutex_lock(&self->lock);
    session next = supply_take(&self->supply, relay, self->ends - clock_now(), id);
    uv_mutex_unlock(&self->lock);
    return next;
}

void finds_end_session(finds *self, session_id id, const session *played, coproto_time took) {
    uv_mutex_lock(&self->lock);
    supply_note_ended(&self->supply, id, played, took);
    uv_mutex_unlock(&self->lock);
}

bool finds_has_triage(finds *self) {
    uv_mutex_lock(&self->lock);
    bool has = false;
    FOR_EACH_RULE(rule) {
        has |= self->rules[rule].in_triage;
    }
    uv_mutex_unlock(&self->lock);
    return has;
}

void finds_count(finds *self, session_id id, const drive_outcome *outcome) {
    uv_mutex_lock(&self->lock);
    if (id.series != RANDOM_SERIES) {
        self->results->explored.kinds[id.series].sessions += outcome->skipped == NULL;
    }
    self->results->explored.sessions += transcript_has(&outcome->record, EVENT_OPEN);
    self->results->explored.failed_sessions += finding_list_first_must(&outcome->findings) != NULL;
    self->results->explored.steps += outcome->steps;
    self->results->choices |= outcome->choices;
    run_results_note_signs(self->results, outcome->signs_of);
    not_judged_add(&self->results->unjudged, &outcome->unjudged);
    rule_set_merge(&self->results->exercised, &outcome->exercised);
    uv_mutex_unlock(&self->lock);
}

void finds_show_progress(finds *self) {
    uv_mutex_lock(&self->lock);
    self->results->duration = clock_now() - self->began;
    self->plan->progress(self->results);
    uv_mutex_unlock(&self->lock);
}

/* A SHOULD that is known to be broken explains whatever looks like it. */
static bool is_explained(const finds *self, const finding *found) {
    FOR_EACH_RULE(rule) {
        bool may_explain = rule == found->rule || (coproto_rule_level(rule) == COPROTO_SHOULD &&
                                                   rule_set_has(&found->suspects, rule));
        if (may_explain && (self->rules[rule].is_written || self->rules[rule].in_triage)) {
            return true;
        }
    }
    return false;
}

const finding *finds_claim(finds *self, const finding_list *findings, sighting *seen) {
    const finding *claimed = NULL;
    uv_mutex_lock(&self->lock);
    /* The MUST, if there is one, is last. */
    for (size_t i = findings->count; claimed == NULL && i-- > 0;) {
        rule_record *record = &self->rules[findings->items[i].rule];
        if (!is_explained(self, &findings->items[i]) && ++record->sightings >= record->next_try &&
            !self->is_stopped) {
            claimed = &findings->items[i];
            record->in_triage = true;
            record->next_try = 2 * record->sightings;
            seen->is_first = record->sightings == 1;
            seen->after = clock_now() - self->began;
        }
    }
    uv_mutex_unlock(&self->lock);
    return claimed;
}

void finds_release(finds *self, coproto_rule claimed) {
    uv_mutex_lock(&self->lock);
    self->rules[claimed].in_triage = false;
    if (self->plan->most_findings != 0 && self->results->cases.count >= self->plan->most_findings) {
        stop(self, NULL);
    }
    uv_mutex_unlock(&self->lock);
}

void finds_note_unsettled(finds *self, const finding *claimed, bool is_likely) {
    bool would_fail = self->results->strict || coproto_rule_level(claimed->rule) == COPROTO_MUST ||
                      claimed->in_doubt != COPROTO_RULE_NONE;
    uv_mutex_lock(&self->lock);
    self->rules[claimed->rule].is_unsettled = true;
    self->results->explored.left_a_likely_fault |= is_likely && would_fail;
    uv_mutex_unlock(&self->lock);
}

static void check_written(finds *self, bool written, const char *path) {
    if (!written) {
        char *cause = string_printf("%s: cannot write the finding: %s", path, strerror(errno));
        self->results->explored.lost_a_file = true;
        stop(self, cause);
        free(cause);
    }
}

static void write_script(finds *self, const session *shown, case_result *entry) {
    coproto_rule rule = entry->findings.items[0].rule;
    text script = {0};
    entry->discovered.steps = reproducer_script_write(shown, rule, NULL, &script);
    entry->file = reproducer_new_path(self->plan->folder, rule, "session");
    check_written(self, output_file_write_new(entry->file, &script), entry->file);
    text_free(&script);
    text rerun = {0};
    text_printf(&rerun, "%s%s", self->plan->run.rerun,
                coproto_rule_level(rule) == COPROTO_MUST ? "" : " --strict");
    text_add_shell_word(&rerun, entry->file);
    entry->rerun = rerun.bytes;
}

static case_result case_of(const finds *self, trial *source, const finding *found, sighting seen) {
    const char *kind = seen.in.series != RANDOM_SERIES ? kinds_name(seen.in.series) : NULL;
    case_result made = {.name = string_printf("%s%ssession %llu of seed %u", kind != NULL ? kind : "",
                                              kind != NULL ? " " : "", (unsigned long long)seen.in.number,
                                              self->results->explored.seed),
                        .relay_output = source->relay_output,
                        .discovered = {.kind = kind,
                                       .session = seen.in.number,
                                       .seen_after = seen.after,
                                       .written_after = clock_now() - self->began}};
    case_result_add_finding(&made, found, wire_steps_of(&source->outcome.record, found));
    source->relay_output = NULL;
    return made;
}

void finds_add_reproducer(finds *self, reproducer *made, sighting seen) {
    const finding *found = &made->shown.outcome.findings.items[made->finding];
    uv_mutex_lock(&self->lock);
    if (!self->rules[found->rule].is_written) {
        self->rules[found->rule].is_written = true;
        case_result entry = case_of(self, &made->shown, found, seen);
        write_script(self, &made->shortest, &entry);
        case_result *superseded = entry_for(self, found->rule);
        if (superseded != NULL) {
            remove(superseded->discovered.capture);
            case_result_free(superseded);
            *superseded = entry;
        } else {
            LIST_ADD(self->results->cases, entry);
        }
    }
    uv_mutex_unlock(&self->lock);
}

void finds_add_unreproduced(finds *self, trial *first, const finding *found, const session *untried,
                            sighting seen) {
    uv_mutex_lock(&self->lock);
    if (entry_for(self, found->rule) == NULL) {
        char *capture = reproducer_new_path(self->plan->folder, found->rule, "jsonl");
        check_written(self, trial_save(first, capture), capture);
        case_result entry = case_of(self, first, found, seen);
        entry.discovered.capture = capture;
        entry.findings.items[0].place = entry.findings.items[0].doubtful_place = 0;
        if (untried != NULL) {
            write_script(self, untried, &entry);
        }
        LIST_ADD(self->results->cases, entry);
    }
    uv_mutex_unlock(&self->lock);
}
