/* A list of the cases and rules that a relay is known to fail. It is strict, so that it cannot go stale:
 * an entry that no longer fails, or names nothing, fails the run. */
#ifndef RUN_KNOWN_FAILURES_H
#define RUN_KNOWN_FAILURES_H

#include "results/results.h"
#include "script/script.h"

#include <stdio.h>

typedef struct {
    char *name;
    unsigned line;
    coproto_rule rule; /* NONE if it names a case */
    bool exists;
} known_failure;

/* Zeroed, it is empty. */
typedef struct {
    const char *path;
    LIST(known_failure) entries; /* sorted by name */
    rule_set rules;
    size_t cases_about[COPROTO_RULE_LIMIT]; /* the built-in ones that it takes to show a rule holding */
} known_failures;

/* Entries may name the scenarios of either list, whether or not they will be played. */
bool known_failures_read(known_failures *self, const char *path, const scenario_list *built_in,
                         const scenario_list *own, text *error);
/* Marks the known cases, and adds what is wrong with the list. `played` are the results' scenarios. */
void known_failures_apply(const known_failures *self, const scenario_list *played, run_results *results);
void known_failures_free(known_failures *self);

/* Lists the cases that fail, or would if they were not known to. */
void known_failures_write(FILE *out, const run_results *results);

#endif
