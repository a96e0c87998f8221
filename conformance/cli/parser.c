#include "parser/parser.h"
#include "cli/commands.h"
#include "cli/playing.h"
#include "judge/judge.h"
#include "parser/cases.h"
#include "run/known_failures.h"
#include "support/secrets.h"

#include <stdlib.h>

enum { USUAL_SECONDS = 10, STARTUP_SECONDS = 10 };

typedef struct {
    target_options target;
    report_options reports;
    const char *known_failures;
    uint32_t seed;
    double seconds;
} parser_options;

static bool prepare_files(const parser_options *given, text *error) {
    command_files files = {0};
    profile_option_add_files(given->target.profile, &files);
    command_files_add(&files, FILE_OLD_LIST, "--known-failures", given->known_failures);
    report_options_add_files(&given->reports, &files);
    return command_files_prepare(&files, error);
}

static bool test_parser(const parser_options *given, run_results *results, text *error) {
    const target_options *asked = &given->target;
    double startup = asked->startup_seconds != 0 ? asked->startup_seconds : STARTUP_SECONDS * asked->patience;
    text rerun = playing_rerun(asked, "parser");
    text_printf(&rerun, " --seed %u --seconds %g%s", given->seed, given->seconds,
                given->reports.strict ? " --strict" : "");
    const parser_plan plan = {.command = asked->launch,
                              .rerun = rerun.bytes + 1,
                              .seed = given->seed,
                              .duration = (coproto_time)(given->seconds * COPROTO_SECOND),
                              .startup = (coproto_time)(startup * COPROTO_SECOND),
                              .allowance = (coproto_time)(JUDGE_DEADLINE * asked->patience)};
    known_failures known = {0};
    scenario_list outlines = parser_outlines();
    link_catch_interrupts();
    bool is_tested =
        (given->known_failures == NULL ||
         known_failures_read(&known, given->known_failures, &outlines, &(scenario_list){0}, error)) &&
        prepare_files(given, error) && parser_run(&plan, results, error);
    known_failures_apply(&known, &outlines, results);
    known_failures_free(&known);
    scenario_list_free(&outlines);
    text_free(&rerun);
    return is_tested;
}

int command_parser(int argc, char **argv) {
    parser_options given = {.target = TARGET_OPTIONS_DEFAULT, .seed = 1, .seconds = USUAL_SECONDS};
    const option options[] = {
        {"launch", "COMMAND", "start the parser with this shell command", .string = &given.target.launch},
        {"seconds", "N", "for how long; 10 if not given", .number = &given.seconds, .least = 0, .most = 1e7},
        {"seed", "N", "the same seed gives the same inputs; 1 if not given", .whole = &given.seed,
         .most = UINT32_MAX},
        {"startup-seconds", "N", "how long its first answer may take (default 10)",
         .number = &given.target.startup_seconds, .least = 0.001, .most = 86400},
        PATIENCE_OPTION_ROW(given.target.patience),
        PROFILE_OPTION_ROW(given.target.profile),
        {"known-failures", "FILE", "these cases and rules must fail, and no others",
         .string = &given.known_failures},
        REPORT_OPTION_ROWS(given.reports),
    };
    const command_syntax syntax = {
        .usage = "parser --launch COMMAND [OPTION...]",
        .about = "Tests and fuzzes a parser in any language. The command reads a client's lines, each as a "
                 "line of\n"
                 "hex digits, and prints `accept` or `reject` for each, flushing its output.",
        .examples = "  relaycheck parser --launch 'python3 adapter.py'\n"
                    "  relaycheck parser --launch 'node adapter.js' --seconds 60 --strict\n",
        .options = options,
        .option_count = COUNT_OF(options),
    };
    int status = STATUS_UNTESTED;
    if (!options_parse(&syntax, argc, argv, NULL, &status)) {
        return status;
    }
    if (given.target.launch == NULL) {
        return command_error("parser needs --launch COMMAND; see 'relaycheck parser --help'");
    }
    coproto_limits limits;
    if (!profile_option_read(given.target.profile, &limits)) {
        return STATUS_UNTESTED;
    }
    run_results results = {.scope.played = PLAYED_INPUTS,
                           .target = secrets_hidden_in_command(given.target.launch),
                           .limits = coproto_limits_standard(),
                           .strict = given.reports.strict};
    text error = {0};
    if (test_parser(&given, &results, &error)) {
        status = report_options_write(&given.reports, &results);
    }
    if (error.length > 0) {
        command_error("%s", error.bytes);
    }
    run_results_free(&results);
    text_free(&error);
    return status;
}
