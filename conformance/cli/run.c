#include "cli/commands.h"
#include "cli/playing.h"
#include "suite/select.h"
#include "support/user_file.h"

#include <stdlib.h>

enum { USUAL_SOAK_PLAYERS = 8, USUAL_SOAK_SECONDS = 30 };

typedef struct {
    playing_options playing;
    uint32_t soak_players;
    double soak_seconds;
    operand_list selectors;
} run_options;

static bool wants_soak(const run_options *given) {
    return given->soak_players != 0 || given->soak_seconds != 0;
}

static bool has_selectors(const run_options *given) {
    return given->selectors.count > 0 || given->playing.selector_file != NULL;
}

/* The reference relay gets room for all. */
static void complete_soak(run_options *given) {
    target_options *relay = &given->playing.target;
    given->soak_players = given->soak_players != 0 ? given->soak_players : USUAL_SOAK_PLAYERS;
    given->soak_seconds = given->soak_seconds != 0 ? given->soak_seconds : USUAL_SOAK_SECONDS;
    if (relay->max_players == 0 && relay->launch == NULL && relay->connect == NULL &&
        relay->profile == NULL) {
        relay->max_players = given->soak_players;
    }
}

static bool add_soak(const run_options *given, const coproto_limits *limits, scenario_list *scenarios,
                     text *error) {
    if (has_selectors(given)) {
        text_add_string(error, "--soak-players and --soak-seconds play a soak alone, and take no selector");
        return false;
    }
    text script = {0};
    text_printf(&script,
                "title Reference clients play, and end up in one world\n"
                "rules WLD-1 WLD-4 HST-4 HST-7 TRN-1 CMB-1\nfree-play player[%u] for %.3fs\n",
                given->soak_players, given->soak_seconds);
    bool read = script_read_text("soak", script.bytes, script.length, limits, scenarios, error);
    text_free(&script);
    if (read) {
        scenario *soak = &scenarios->items[0];
        free(soak->selector);
        soak->selector =
            string_printf(" --soak-players %u --soak-seconds %g", given->soak_players, given->soak_seconds);
    }
    return read;
}

static bool select_scenarios(const run_options *given, const coproto_limits *limits, scenario_list *scenarios,
                             text *error) {
    if (wants_soak(given)) {
        return add_soak(given, limits, scenarios, error);
    }
    LIST(char *) all = {0};
    for (size_t i = 0; i < given->selectors.count; i++) {
        LIST_ADD(all, given->selectors.items[i]);
    }
    user_file file = {0};
    bool read =
        given->playing.selector_file == NULL || user_file_open(&file, given->playing.selector_file, error);
    for (char *line; read && (line = user_file_next(&file)) != NULL;) {
        LIST_ADD(all, line);
    }
    read = read &&
           (all.count > 0 || given->playing.selector_file == NULL ||
            user_file_error(error, file.name, 0, "it has no selector")) &&
           suite_select(all.items, all.count, limits, scenarios, error);
    user_file_close(&file);
    free(all.items);
    return read;
}

int command_run(int argc, char **argv) {
    run_options given = {.playing.target = TARGET_OPTIONS_DEFAULT};
    const option options[] = {
        {"soak-players", "N", "play only a soak, of so many players; else 8", .whole = &given.soak_players,
         .least = 2, .most = 500},
        {"soak-seconds", "N", "play only a soak, of this length; else 30", .number = &given.soak_seconds,
         .least = 1, .most = 86400},
        {"selectors", "FILE", "more selectors, one to a line", .string = &given.playing.selector_file},
        {"complete", NULL, "exit with 2 if a MUST is untested",
         .flag = &given.playing.scope.must_be_complete},
        {"no-shrink", NULL, "spend no time on short scripts for generated cases that fail",
         .flag = &given.playing.no_shrink},
        PLAYING_OPTION_ROWS(given.playing),
    };
    const command_syntax syntax = {
        .usage = "run [OPTION...] [SELECTOR...]",
        .about =
            "Plays scenarios against a relay, and judges all that it sends. With no target, the relay is\n"
            "the reference. A selector is a name, a glob, a rule id or a script.",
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
    if (wants_soak(&given)) {
        complete_soak(&given);
    }
    given.playing.scope.played =
        wants_soak(&given) || has_selectors(&given) ? PLAYED_SELECTION : PLAYED_SUITE;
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
