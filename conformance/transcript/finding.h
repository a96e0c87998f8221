/* A broken rule, and where in a transcript it shows. */
#ifndef TRANSCRIPT_FINDING_H
#define TRANSCRIPT_FINDING_H

#include "support/memory.h"
#include "support/rule_set.h"
#include "transcript/symptom.h"

#include <coproto/limits.h>

/* The strings are printable text, and owned by the finding. */
typedef struct {
    symptom_set symptoms;
    rule_set suspects; /* the rules, all of one level, whose breach would look like this */
    coproto_rule rule; /* the likeliest of them: on the transcript alone, until a scenario names it */
    /* Where a SHOULD stands in for a MUST: that MUST, and the place of the step that tested the SHOULD. */
    coproto_rule in_doubt;
    uint64_t doubtful_place;
    char *message;
    char *expected;
    char *actual;        /* for something missing, says why the wait ended */
    uint32_t connection; /* where it showed */
    coproto_time time;
    uint64_t place;
    bool overdue; /* something did not come in time */
} finding;

typedef LIST(finding) finding_list;

finding finding_copy(const finding *original);
void finding_free(finding *found);
/* The earliest finding of a MUST, or NULL. */
const finding *finding_list_first_must(const finding_list *list);
/* The first finding under the rule, or NULL. */
const finding *finding_list_under(const finding_list *list, coproto_rule rule);
void finding_list_free(finding_list *list);

#endif
