#include "cli/commands.h"
#include "cli/playing.h"

typedef struct {
    playing_options playing;
    bool quick;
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

int command_run(int argc, char **argv) {
    run_options given = {.playing.target = TARGET_OPTIONS_DEFAULT};
    const option options[] = {
        {"quick", NULL, "leave out the scenarios that must wait 3 s or more", .flag = &given.quick},
        PLAYING_OPTION_ROWS(given.playing),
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
    target relay;
    scenario_list scenarios = {0};
    run_results results = {0};
    text error = {0};
    if (target_options_resolve(&given.playing.target, &relay, &error) &&
        select_scenarios(&given, &relay.limits, &scenarios, &error) &&
        playing_run(&given.playing, &relay, "run", &scenarios, &results, &error)) {
        status = report_options_write(&given.playing.reports, &results);
    }
    run_results_free(&results);
    if (error.length > 0) {
        status = command_error("%s", text_string(&error));
    }
    scenario_list_free(&scenarios);
    text_free(&error);
    return status;
}
