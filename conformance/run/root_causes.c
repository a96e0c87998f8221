#include "run/root_causes.h"

#include <stdlib.h>

typedef struct {
    size_t findings;
    size_t losses;   /* something did not come, in a scenario that is about the rule */
    size_t intended; /* in scenarios that are about the rule */
    size_t suspecting[COPROTO_RULE_COUNT];
} tally;

static void count(const run_results *results, tally *tallies) {
    for (size_t i = 0; i < results->cases.count; i++) {
        const case_result *ended = &results->cases.items[i];
        for (size_t k = 0; k < ended->findings.count; k++) {
            const finding *found = &ended->findings.items[k];
            tally *own = &tallies[found->rule];
            own->findings++;
            own->losses += found->overdue && rule_set_has(&ended->rules, found->rule);
            own->intended += rule_set_has(&ended->rules, found->rule);
            FOR_EACH_RULE(suspect) {
                own->suspecting[suspect] += rule_set_has(&found->suspects, suspect);
            }
        }
    }
}

/* Where two rules explain each other's findings equally well, both stay: either may be the true one. */
static bool explains(const tally *tallies, coproto_rule cause, coproto_rule effect) {
    const tally *of_cause = &tallies[cause];
    const tally *of_effect = &tallies[effect];
    if (cause == effect || of_cause->intended == 0 || of_effect->suspecting[cause] < of_effect->findings) {
        return false;
    }
    /* A rule that is broken by letting too much through explains no loss. */
    if (of_effect->losses > 0 && of_cause->losses == 0) {
        return false;
    }
    return of_effect->intended == 0 || (of_cause->findings > of_effect->findings &&
                                        2 * of_cause->suspecting[effect] < of_cause->findings);
}

/* A case keeps one finding a rule. */
static void move(run_results *results, coproto_rule from, coproto_rule to) {
    for (size_t i = 0; i < results->cases.count; i++) {
        finding_list *findings = &results->cases.items[i].findings;
        bool has_cause = finding_list_under(findings, to) != NULL;
        size_t kept = 0;
        for (size_t k = 0; k < findings->count; k++) {
            finding found = findings->items[k];
            if (found.rule == from && has_cause) {
                finding_free(&found);
                continue;
            }
            found.rule = found.rule == from ? to : found.rule;
            findings->items[kept++] = found;
        }
        findings->count = kept;
    }
}

void root_causes_fold(run_results *results) {
    tally *tallies = memory_new(COPROTO_RULE_COUNT * sizeof *tallies);
    count(results, tallies);
    rule_set causes = {0};
    FOR_EACH_RULE(effect) {
        coproto_rule best = COPROTO_RULE_NONE;
        FOR_EACH_RULE(cause) {
            if (explains(tallies, cause, effect) && tallies[cause].intended > tallies[best].intended) {
                best = cause;
            }
        }
        if (tallies[effect].findings > 0 && best != COPROTO_RULE_NONE && !rule_set_has(&causes, effect)) {
            move(results, effect, best);
            rule_set_add(&causes, best);
            tallies[effect].intended = 0;
        }
    }
    free(tallies);
}
