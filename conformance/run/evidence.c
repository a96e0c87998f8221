#include "run/evidence.h"

/* The rules that the transcript shows broken with no trust in the settle time. */
static rule_set proven_rules(const drive_outcome *outcome, judge_settings judging) {
    rule_set proven = {0};
    if (outcome->record.lacks_beginning) {
        /* That is a soak or a long replay, whose judge never trusts it. */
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

static bool is_certain(const trial *result, coproto_rule rule, const breach_tally *tally) {
    return coproto_rule_has(rule, COPROTO_SHOWS_IN_ONE_LINE) || (tally->is_confirmed[rule] && !result->late);
}

evidence evidence_of(const trial *result, const breach_tally *tally) {
    const finding_list *findings = &result->outcome.findings;
    evidence weakest = findings->count > 0 ? EVIDENCE_CERTAIN : EVIDENCE_NO_FINDING;
    rule_set proven = {0};
    for (size_t i = 0; i < findings->count && weakest > EVIDENCE_SETTLE_TIME; i++) {
        coproto_rule rule = findings->items[i].rule;
        if (!is_certain(result, rule, tally)) {
            proven = weakest == EVIDENCE_CERTAIN ? proven_rules(&result->outcome, result->judging) : proven;
            weakest = rule_set_has(&proven, rule) ? EVIDENCE_TRANSCRIPT : EVIDENCE_SETTLE_TIME;
        }
    }
    return weakest;
}

bool evidence_proves(const trial *result, coproto_rule rule, const relay_timing *timing) {
    if (result->relay != RELAY_SERVING) {
        return result->relay == RELAY_DOWN;
    }
    judge_settings judging = result->judging;
    judging.real_traffic = !judging.fresh_relay;
    judging.deadline = timing_deadline_under_load(timing);
    rule_set proven = proven_rules(&result->outcome, judging);
    return !result->late && rule_set_has(&proven, rule);
}
