#include "parser/cases.h"

#include "support/secrets.h"

#include <stdlib.h>
#include <string.h>

enum { SHOWN_BYTES = 300, LONGEST_IN_A_COMMAND = 400 };

static const struct {
    const char *name, *title, *message;
} OUTAGES[OUTAGE_KINDS] = {
    [OUTAGE_CRASH] = {"crash", "No line ends the parser", "the parser ended"},
    [OUTAGE_HANG] = {"hang", "Every line gets an answer", "the parser did not answer"},
    [OUTAGE_NONSENSE] = {"nonsense", "Every answer is one `accept` or `reject`",
                         "the parser's answer made no sense"},
};

static char *case_name(const char *last_part) {
    return string_printf("parser/%s", last_part);
}

scenario_list parser_outlines(void) {
    scenario_list all = {0};
    FOR_EACH_RULE(rule) {
        LIST_ADD(all, (scenario){.name = case_name(coproto_rule_id(rule))});
    }
    for (outage kind = OUTAGE_CRASH; kind < OUTAGE_KINDS; kind++) {
        LIST_ADD(all, (scenario){.name = case_name(OUTAGES[kind].name)});
    }
    return all;
}

static case_result *add_case(run_results *results, const char *name, const char *title, coproto_rule rule) {
    case_result added = {.name = case_name(name),
                         .title = string_printf("%s", title),
                         .aim.first_rule = rule,
                         .is_built_in = true};
    rule_set_add(&added.aim.rules, rule);
    LIST_ADD(results->cases, added);
    return &results->cases.items[results->cases.count - 1];
}

static char *rerun_of(const difference *shown, const case_result *in, const char *command,
                      const char *whole_run) {
    bool has_secret = memcmp(shown->input.bytes, in->input.bytes, in->input.length) != 0;
    if (!shown->recurs || has_secret || in->input.length > LONGEST_IN_A_COMMAND) {
        return string_printf("%s", whole_run);
    }
    text rerun = {0};
    text_add_string(&rerun, "echo ");
    text_add_hex(&rerun, in->input.bytes, in->input.length);
    text_printf(&rerun, strpbrk(command, ";&|\n") != NULL ? " | (%s)" : " | %s", command);
    return rerun.bytes;
}

static void add_finding(case_result *in, const difference *shown, finding found, const run_results *results,
                        const char *rerun) {
    text message = {0};
    text_printf(&message, "%s ", found.message);
    text_add_printable(&message, shown->input.bytes, shown->input.length, SHOWN_BYTES);
    text_add_string(&message, shown->recurs ? "" : ", though not when it was given that line again");
    found.message = message.bytes;
    found.rule = in->aim.first_rule;
    found.suspects = in->aim.rules;
    case_result_add_finding(in, &found, (wire_steps){0});
    text_add(&in->input, shown->input.bytes, shown->input.length);
    secrets_hide(in->input.bytes, in->input.length);
    in->rerun = rerun_of(shown, in, results->target, rerun);
    in->relay_output = shown->output.length > 0 ? string_printf("%s", shown->output.bytes) : NULL;
    text_free(&message);
}

static void add_rule_case(coproto_rule rule, const rule_tally *tally, const char *rerun,
                          run_results *results) {
    char *title = string_printf("The lines that %s decides", coproto_rule_id(rule));
    case_result *added = add_case(results, coproto_rule_id(rule), title, rule);
    free(title);
    if (tally->shortest.is_found) {
        text reason = {0};
        bool accepts = expectation_of(&tally->shortest.input, &reason).accepts;
        char *expected = string_printf("%s (%s)", accepts ? "accept" : "reject", reason.bytes);
        add_finding(added, &tally->shortest,
                    (finding){.message = accepts ? "the parser rejected" : "the parser accepted",
                              .expected = expected,
                              .actual = accepts ? "reject" : "accept"},
                    results, rerun);
        free(expected);
        text_free(&reason);
    } else if (tally->wrong > 0) {
        added->outcome = VERDICT_SKIP;
        added->skip_reason = string_printf("its wrong answers came down to the breach of another rule");
    }
}

void parser_add_cases(const differences *found, const char *rerun, run_results *results) {
    FOR_EACH_RULE(rule) {
        const rule_tally *tally = &found->rules[rule];
        if (tally->right + tally->wrong > 0 || tally->shortest.is_found) {
            add_rule_case(rule, tally, rerun, results);
        }
    }
    bool has_answered = results->cases.count > 0;
    for (outage kind = OUTAGE_CRASH; kind < OUTAGE_KINDS; kind++) {
        const difference *shown = &found->outages[kind];
        case_result *added = has_answered || shown->is_found
                                 ? add_case(results, OUTAGES[kind].name, OUTAGES[kind].title, COPROTO_FRM_9)
                                 : NULL;
        if (shown->is_found) {
            char *message = string_printf("%s, given", OUTAGES[kind].message);
            add_finding(
                added, shown,
                (finding){.message = message, .expected = "accept or reject", .actual = shown->what.bytes},
                results, rerun);
            free(message);
        }
    }
}
