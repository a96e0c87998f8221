#include "report/shared/wording.h"

#include "transcript/window.h"

#include "results/by_rule.h"

#include <inttypes.h>

const char *plural(uint64_t count) {
    return count == 1 ? "" : "s";
}

const char *side_name(coproto_rule rule) {
    return coproto_rule_binds_relay(rule) ? "relay" : "client";
}

const char *packet_row_name(coproto_type type) {
    return type == COPROTO_UNKNOWN_TYPE ? "other"
           : type == COPROTO_NO_PACKET  ? "unreadable"
                                        : coproto_type_name(type);
}

void text_add_rule_ids(text *out, const rule_set *rules, const char *separator) {
    const char *before = "";
    FOR_EACH_RULE(rule) {
        if (rule_set_has(rules, rule)) {
            text_printf(out, "%s%s", before, coproto_rule_id(rule));
            before = separator;
        }
    }
}

char *verdict_in_words(verdict outcome, const rule_set *in_doubt, const char *basis) {
    static const char *const WORDS[] = {
        [VERDICT_PASS] = "PASS",
        [VERDICT_WARN] = "PASS, with warnings: a SHOULD is broken, which --strict would fail",
        [VERDICT_FAIL] = "FAIL",
        [VERDICT_SKIP] = "UNTESTED"};
    text words = {0};
    text_add_string(&words, WORDS[outcome]);
    if (basis[0] != '\0') {
        text_printf(&words, "%s %s", outcome == VERDICT_WARN ? ";" : ":", basis);
    }
    if (rule_count(in_doubt) > 0) {
        text_printf(&words, "; %s in doubt: ", rule_count(in_doubt) == 1 ? "a MUST is" : "these MUSTs are");
        text_add_rule_ids(&words, in_doubt, ", ");
    }
    return words.bytes;
}

char *doubt_in_words(const char *should, const char *must, const char *unit, uint64_t place, bool in_audit) {
    text words = {0};
    text_printf(&words, "%s, a MUST, is in doubt: the relay broke either that or %s, a SHOULD.", must,
                should);
    if (place > 0) {
        text_printf(&words, " The step that tested %s is at %s %" PRIu64 ".", should, unit, place);
    }
    if (in_audit) {
        text_add_string(&words, " An audit cannot tell which, since it cannot play the steps again.");
    }
    return words.bytes;
}

char *not_judged_in_words(uint64_t packets, const char *because) {
    return string_printf("%" PRIu64 " packet%s, because %s", packets, plural(packets), because);
}

char *exploration_in_words(const run_results *results) {
    double seconds = in_seconds(results->duration + 1);
    return string_printf("%.0f s, %" PRIu64 " sessions, %.0f steps/s, %zu rules exercised, %zu found",
                         seconds, results->explored.sessions, (double)results->explored.steps / seconds,
                         rule_count(&results->exercised), results->cases.count);
}

/* What is missing is found some seconds after its cause. */
char *show_command_for(const capture_summary *capture, const finding *found) {
    double moment = in_seconds(found->time);
    double start = moment - (found->overdue ? in_seconds(WINDOW_LEAD_IN) : 1);
    return string_printf("%s --start %.3f --end %.3f", capture->show_command, start > 0 ? start : 0,
                         moment + 0.1);
}
