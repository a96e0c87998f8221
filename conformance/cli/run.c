#include "cli/commands.h"
#include "cli/report_options.h"
#include "cli/target_options.h"
#include "link/clock.h"
#include "run/runner.h"

#include <errno.h>

typedef struct {
    target_options target;
    report_options reports;
    bool quick;
    uint32_t jobs;
    operand_list selectors;
} run_options;

static void drop_slow(scenario_list *scenarios) {
    size_t kept = 0;
    for (size_t i = 0; i < scenarios->count; i++) {
        if (scenarios->items[i].waiting < SCENARIO_SLOW) {
            scenarios->items[kept++] = scenarios->items[i];
        } else {
            scenario_free(&scenarios->items[i]);
        }
    }
    scenarios->count = kept;
}

static bool select_scenarios(const run_options *given, const coproto_limits *limits, scenario_list *scenarios,
                             text *error) {
    if (!script_select(given->selectors.items, given->selectors.count, limits, scenarios, error)) {
        return false;
    }
    if (given->quick) {
        drop_slow(scenarios);
    }
    if (scenarios->count == 0) {
        text_add_string(error, "nothing is selected: --quick leaves out all of those scenarios");
    }
    return scenarios->count > 0;
}

static int run_selected(const run_options *given, run_plan *plan, const scenario_list *scenarios,
                        text *error) {
    text rerun = {0};
    text_add_shell_word(&rerun, program_invocation_name);
    text_add_string(&rerun, given->reports.strict ? " run --strict" : " run");
    target_options_repeat(&given->target, &rerun);
    plan->rerun = rerun.bytes + 1;
    run_results results = {.target = target_options_describe(&plan->relay),
                           .limits = plan->relay.limits,
                           .strict = given->reports.strict};
    coproto_time began = clock_now();
    link_catch_interrupts();
    bool tested = runner_run(plan, scenarios, &results, error);
    results.duration = clock_now() - began;
    int status = tested ? report_options_write(&given->reports, &results) : STATUS_UNTESTED;
    run_results_free(&results);
    text_free(&rerun);
    return status;
}

int command_run(int argc, char **argv) {
    run_options given = {.target = TARGET_OPTIONS_DEFAULT};
    const option options[] = {
        TARGET_OPTION_ROWS(given.target),
        {"quick", NULL, "leave out the scenarios that must wait 3 s or more", .flag = &given.quick},
        {"jobs", "N", "run at most this many relays at once", .whole = &given.jobs, .least = 1, .most = 256},
        REPORT_OPTION_ROWS(given.reports),
    };
    const command_syntax syntax = {
        .usage = "run [OPTION...] [SELECTOR...]",
        .about =
            "Plays scenarios against a relay, and judges all that it sends. With no target, the relay is\n"
            "the reference, over TCP. A selector is a name, a glob, a rule id or a script.",
        .examples = "  relaycheck run --launch './my-relay --port {port}' --max-players 16\n"
                    "  relaycheck run --connect 127.0.0.1:7777 --quick HST-4 'combat/*'\n"
                    "  relaycheck run --simulate my.session\n",
        .options = options,
        .option_count = COUNT_OF(options),
    };
    int status = STATUS_UNTESTED;
    if (!options_parse(&syntax, argc, argv, &given.selectors, &status)) {
        return status;
    }
    run_plan plan = {.patience = given.target.patience, .jobs = given.jobs, .progress = stderr};
    scenario_list scenarios = {0};
    text error = {0};
    if (target_options_resolve(&given.target, &plan.relay, &error) &&
        select_scenarios(&given, &plan.relay.limits, &scenarios, &error) &&
        report_options_prepare(&given.reports, &error)) {
        status = run_selected(&given, &plan, &scenarios, &error);
    }
    if (error.length > 0) {
        status = command_error("%s", text_string(&error));
    }
    scenario_list_free(&scenarios);
    text_free(&error);
    return status;
}
