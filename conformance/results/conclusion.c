#include "results/conclusion.h"

#include "results/by_rule.h"

enum { MOST_PERCENT_UNJUDGED = 95 };

/* Every line from the relay tests FRM-7, every message MSG-2, and a mere connection tests SES-1. */
static const char *traffic_shortfall(const rule_set *exercised) {
    if (!rule_set_has(exercised, COPROTO_FRM_7)) {
        return "the relay said nothing";
    }
    FOR_EACH_RULE(rule) {
        if (rule_set_has(exercised, rule) && coproto_rule_binds_relay(rule) && rule != COPROTO_FRM_7 &&
            rule != COPROTO_MSG_2 && rule != COPROTO_SES_1) {
            return NULL;
        }
    }
    return "nothing beyond the relay's welcome could be judged";
}

static const char *audit_shortfall(const run_results *results) {
    uint64_t packets = run_results_packets(results, true) + run_results_packets(results, false) +
                       results->unjudged.packets[NOT_JUDGED_GAP];
    if (results->capture.shortfall != NULL) {
        return results->capture.shortfall;
    }
    if (run_results_packets(results, true) == 0) {
        return "the capture has no packet from the relay; check that the relay was up, and that both "
               "directions were captured";
    }
    if (100 * not_judged_total(&results->unjudged) > MOST_PERCENT_UNJUDGED * packets) {
        return "almost none of the packets could be judged; capture whole connections, at the relay";
    }
    return traffic_shortfall(&results->exercised);
}

static const char *exploration_shortfall(const run_results *results) {
    const char *shortfall = traffic_shortfall(&results->exercised);
    if (shortfall == NULL && 2 * results->explored.failed_sessions > results->explored.sessions) {
        return "most sessions ended at a fault that could not be confirmed; try 'relaycheck run basics', "
               "more --seconds or more --patience";
    }
    if (shortfall == NULL && results->explored.left_a_likely_fault) {
        return "the time ran out before a likely fault was confirmed; give more --seconds";
    }
    return shortfall;
}

/* No other case makes up for a capture, as one scenario does for another. */
static const char *replay_shortfall(const run_results *results) {
    const char *shortfall = NULL;
    for (size_t i = 0; i < results->cases.count && shortfall == NULL; i++) {
        const case_result *each = &results->cases.items[i];
        if (each->outcome == VERDICT_SKIP) {
            shortfall = "a capture could not be played as far as it matters";
        } else if (!each->is_known && !rule_set_has(&each->reached, COPROTO_FRM_7)) {
            shortfall = "the relay said nothing";
        }
    }
    return shortfall;
}

static bool has_untested_must(const run_results *results) {
    rule_standing standing = rule_standing_of(results);
    bool has = false;
    FOR_EACH_RULE(rule) {
        has |= rule_set_has(&standing.untested, rule) && coproto_rule_level(rule) == COPROTO_MUST;
    }
    rule_standing_free(&standing);
    return has;
}

/* Any case that breaks a rule is a known failure, by now. */
static conclusion conclude_cases(const run_results *results) {
    bool any_excused = false;
    bool any_passed = false;
    bool any_blocked = false;
    for (size_t i = 0; i < results->cases.count; i++) {
        const case_result *each = &results->cases.items[i];
        bool breaks = case_result_breaks(each, results->strict);
        any_excused |= breaks;
        any_passed |= !breaks && each->outcome != VERDICT_SKIP;
        any_blocked |= each->is_blocked && !each->is_listed;
    }
    if (any_excused && any_blocked) {
        return (conclusion){VERDICT_FAIL,
                            "a known failure kept cases that are not on the list from being played"};
    }
    if (any_excused && !any_passed) {
        return (conclusion){VERDICT_FAIL, "the failures are known, but no case passed"};
    }
    const char *shortfall = results->scope.played == PLAYED_CAPTURES ? replay_shortfall(results) : NULL;
    if (shortfall == NULL && !any_passed) {
        shortfall = "no case reached its point";
    } else if (shortfall == NULL && any_blocked) {
        shortfall = "the run was given up before all its cases were played";
    } else if (shortfall == NULL && results->parsed.left_out > 0) {
        shortfall = "the parser did not get all the vectors in time; give more --seconds";
    } else if (shortfall == NULL && results->scope.must_be_complete && has_untested_must(results)) {
        shortfall = "--complete was given, and a MUST is untested";
    }
    return (conclusion){shortfall != NULL ? VERDICT_SKIP : VERDICT_PASS, shortfall};
}

static conclusion conclude_without_findings(const run_results *results) {
    if (results->kind == RESULTS_OF_SCENARIOS) {
        return conclude_cases(results);
    }
    const char *shortfall =
        results->kind == RESULTS_OF_AUDIT ? audit_shortfall(results) : exploration_shortfall(results);
    return (conclusion){shortfall != NULL ? VERDICT_SKIP : VERDICT_PASS, shortfall};
}

verdict run_results_side_verdict(const run_results *results, bool of_relay) {
    bool is_tested = of_relay ? audit_shortfall(results) == NULL
                              : !results->capture.from_runner && run_results_packets(results, false) > 0;
    const finding_list *findings = &results->cases.items[0].findings;
    bool warns = false;
    for (size_t i = 0; i < findings->count; i++) {
        coproto_rule rule = findings->items[i].rule;
        if (coproto_rule_binds_relay(rule) == of_relay) {
            if (results->strict || coproto_rule_level(rule) == COPROTO_MUST) {
                return VERDICT_FAIL;
            }
            warns = true;
        }
    }
    if (!is_tested || results->ending != RAN_TO_END) {
        return VERDICT_SKIP;
    }
    return warns ? VERDICT_WARN : VERDICT_PASS;
}

conclusion conclusion_of(const run_results *results) {
    bool fails = results->stale_entries.count > 0;
    bool warns = false;
    for (size_t i = 0; i < results->cases.count; i++) {
        const case_result *each = &results->cases.items[i];
        fails |= !each->is_known && case_result_breaks(each, results->strict);
        warns |= !each->is_known && each->findings.count > 0;
    }
    if (results->ending != RAN_TO_END) {
        return (conclusion){fails ? VERDICT_FAIL : VERDICT_SKIP, results->ending == WAS_INTERRUPTED
                                                                     ? "partial, since it was interrupted"
                                                                     : "partial, since an error stopped it"};
    }
    if (fails) {
        return (conclusion){.outcome = VERDICT_FAIL};
    }
    conclusion reached = conclude_without_findings(results);
    if (reached.outcome == VERDICT_PASS && warns) {
        reached.outcome =
            results->kind == RESULTS_OF_AUDIT ? run_results_side_verdict(results, true) : VERDICT_WARN;
    }
    return reached;
}
