#include "run/known_failures.h"

#include "results/by_rule.h"
#include "support/user_file.h"

#include <stdlib.h>
#include <string.h>

static int by_name(const void *left, const void *right) {
    return strcmp(((const known_failure *)left)->name, ((const known_failure *)right)->name);
}

static known_failure *entry_named(const known_failures *self, const char *name) {
    known_failure wanted = {.name = (char *)name};
    return self->entries.count > 0
               ? bsearch(&wanted, self->entries.items, self->entries.count, sizeof wanted, by_name)
               : NULL;
}

static void add_entry(known_failures *self, char *line, unsigned number) {
    for (char *mark = line; (mark = strchr(mark + 1, '#')) != NULL;) {
        if (is_blank(mark[-1])) {
            *mark = '\0';
            break;
        }
    }
    known_failure entry = {.name = string_printf("%s", line_trim(line)), .line = number};
    FOR_EACH_RULE(rule) {
        if (strcmp(entry.name, coproto_rule_id(rule)) == 0 && coproto_rule_binds_relay(rule)) {
            entry.rule = rule;
            entry.exists = true;
            rule_set_add(&self->rules, rule);
        }
    }
    LIST_ADD(self->entries, entry);
}

static void sort_and_merge(known_failures *self) {
    size_t kept = 0;
    if (self->entries.count > 0) {
        qsort(self->entries.items, self->entries.count, sizeof *self->entries.items, by_name);
    }
    for (size_t i = 0; i < self->entries.count; i++) {
        if (kept > 0 && by_name(&self->entries.items[kept - 1], &self->entries.items[i]) == 0) {
            free(self->entries.items[i].name);
        } else {
            self->entries.items[kept++] = self->entries.items[i];
        }
    }
    self->entries.count = kept;
}

static void note_existing(known_failures *self, const scenario_list *scenarios) {
    for (size_t i = 0; i < scenarios->count; i++) {
        known_failure *entry = entry_named(self, scenarios->items[i].name);
        if (entry != NULL) {
            entry->exists = true;
        }
    }
}

/* An extra case, or a slow one that is mainly about another rule, is not needed to show this one holding. */
static void count_cases(const scenario_list *scenarios, size_t *cases_about) {
    for (size_t i = 0; i < scenarios->count; i++) {
        const scenario *each = &scenarios->items[i];
        FOR_EACH_RULE(rule) {
            cases_about[rule] += each->built_in && !each->is_extra && rule_set_has(&each->rules, rule) &&
                                 (each->waiting < SCENARIO_SLOW || each->first_rule == rule);
        }
    }
}

bool known_failures_read(known_failures *self, const char *path, const scenario_list *built_in,
                         const scenario_list *own, text *error) {
    user_file file;
    self->path = path;
    bool read = user_file_open(&file, path, error);
    for (char *line; read && (line = user_file_next(&file)) != NULL;) {
        add_entry(self, line, file.line);
    }
    sort_and_merge(self);
    note_existing(self, built_in);
    note_existing(self, own);
    count_cases(built_in, self->cases_about);
    user_file_close(&file);
    return read;
}

static void complain(const known_failures *self, const known_failure *entry, const char *problem,
                     run_results *results) {
    text message = {0};
    text_add_printable(&message, entry->name, strlen(entry->name), 200);
    text_printf(&message, " %s", problem);
    LIST_ADD(results->stale_entries,
             (stale_entry){string_printf("%s", self->path), entry->line, message.bytes});
}

/* A listed rule also covers its likely effects, but not in a case that is about the effect's rule: there it
 * could hide a new fault. */
static bool is_listed(const known_failures *self, const rule_standing *standing, const case_result *ended,
                      const finding *found) {
    coproto_rule cause = rule_standing_breach(standing, found->rule)->effect_of;
    return rule_set_has(&self->rules, found->rule) ||
           (rule_set_has(&self->rules, cause) && !rule_set_has(&ended->aim.rules, found->rule));
}

static bool is_excused_by_rule(const known_failures *self, const rule_standing *standing,
                               const case_result *ended, bool strict) {
    bool any = false;
    for (size_t i = 0; i < ended->findings.count; i++) {
        const finding *found = &ended->findings.items[i];
        if (is_listed(self, standing, ended, found)) {
            any = true;
        } else if (strict || coproto_rule_level(found->rule) == COPROTO_MUST) {
            return false;
        }
    }
    return any;
}

void known_failures_apply(const known_failures *self, const scenario_list *played, run_results *results) {
    size_t cases_about[COPROTO_RULE_LIMIT] = {0};
    count_cases(played, cases_about);
    rule_standing standing = rule_standing_of(results);
    for (size_t i = 0; i < results->cases.count; i++) {
        case_result *ended = &results->cases.items[i];
        const known_failure *entry = entry_named(self, ended->name);
        ended->is_listed = entry != NULL;
        ended->is_known = ended->findings.count > 0 &&
                          (entry != NULL || is_excused_by_rule(self, &standing, ended, results->strict));
        if (entry != NULL && ended->outcome == VERDICT_PASS) {
            complain(self, entry, "passes; take it off the list", results);
        }
    }
    for (size_t i = 0; i < self->entries.count; i++) {
        const known_failure *entry = &self->entries.items[i];
        coproto_rule rule = entry->rule;
        if (!entry->exists) {
            complain(self, entry, "is no scenario, and no rule of a relay", results);
        } else if (results->ending == RAN_TO_END && rule_set_has(&standing.held, rule) &&
                   cases_about[rule] >= self->cases_about[rule]) {
            complain(self, entry, "holds; take it off the list", results);
        }
    }
    rule_standing_free(&standing);
}

void known_failures_free(known_failures *self) {
    for (size_t i = 0; i < self->entries.count; i++) {
        free(self->entries.items[i].name);
    }
    free(self->entries.items);
}

void known_failures_write(FILE *out, const run_results *results) {
    fputs("# For relaycheck's --known-failures: a scenario's name or a rule's id to a line.\n", out);
    for (size_t i = 0; i < results->cases.count; i++) {
        const case_result *ended = &results->cases.items[i];
        if (case_result_breaks(ended, results->strict)) {
            fprintf(out, "%s  #", ended->name);
            for (size_t k = 0; k < ended->findings.count; k++) {
                fprintf(out, " %s", coproto_rule_id(ended->findings.items[k].rule));
            }
            fputc('\n', out);
        }
    }
}
