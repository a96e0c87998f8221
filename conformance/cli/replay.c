#include "replay/replay.h"
#include "cli/commands.h"
#include "cli/playing.h"

#include <errno.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    playing_options playing;
    uint32_t port;
    bool realtime;
    const char *script;
} replay_options;

typedef struct {
    char *path;
    replay_script made;
} replayed;

typedef LIST(replayed) replay_list;

static bool add_capture(const replay_options *given, const char *path, const target *relay,
                        replay_list *replays, scenario_list *scenarios, text *error) {
    LIST_ADD(*replays, (replayed){.path = string_printf("%s", path)});
    replay_script *made = &replays->items[replays->count - 1].made;
    audit_request asked = {
        .path = path, .port = (uint16_t)given->port, .limits = &relay->limits, .patience = 1};
    return replay_script_of(asked, given->realtime, made, error) &&
           script_read_text(path, made->script.bytes, made->script.length, &relay->limits, scenarios, error);
}

static bool add_operand(const replay_options *given, const char *path, const target *relay,
                        replay_list *replays, scenario_list *scenarios, text *error) {
    text pattern = {0};
    for (const char *at = path; *at != '\0'; at++) {
        text_printf(&pattern, *at == '/' ? "%c" : "\\%c", *at);
    }
    text_add_string(&pattern, "/*.{jsonl,pcap,pcapng,cap,capture}");
    glob_t found;
    bool is_folder = glob(pattern.bytes, GLOB_BRACE, NULL, &found) == 0;
    bool added = true;
    for (size_t i = 0; added && i < (is_folder ? found.gl_pathc : 1); i++) {
        added = add_capture(given, is_folder ? found.gl_pathv[i] : path, relay, replays, scenarios, error);
    }
    globfree(&found);
    text_free(&pattern);
    return added;
}

static int write_script(const char *path, const replay_list *replays) {
    if (replays->count != 1) {
        return command_error("--script takes one capture");
    }
    if (!output_file_write_new(path, &replays->items[0].made.script)) {
        return command_error("%s: cannot write the script: %s", path, strerror(errno));
    }
    return STATUS_HELD;
}

static uint64_t place_in_capture(const replay_script *made, uint64_t line) {
    return line > 0 && line <= made->places.count ? made->places.items[line - 1] : 0;
}

/* The cases are in the captures' order, but some may have been left out. */
static void point_into_captures(run_results *results, const replay_list *replays) {
    for (size_t i = 0, next = 0; i < replays->count && next < results->cases.count; i++) {
        const replayed *source = &replays->items[i];
        if (strcmp(source->path, results->cases.items[next].file) != 0) {
            continue;
        }
        const finding_list *findings = &results->cases.items[next++].findings;
        for (size_t k = 0; k < findings->count; k++) {
            finding *found = &findings->items[k];
            found->place = place_in_capture(&source->made, found->place);
            found->doubtful_place = place_in_capture(&source->made, found->doubtful_place);
        }
    }
}

static int replay(const replay_options *given, operand_list captures, replay_list *replays,
                  scenario_list *scenarios, text *error) {
    target relay;
    command_files script = {0};
    command_files_add(&script, FILE_NEW, "--script", given->script);
    bool ready = command_files_prepare(&script, error) &&
                 target_options_resolve(&given->playing.target, &relay, error);
    for (size_t i = 0; ready && i < captures.count; i++) {
        ready = add_operand(given, captures.items[i], &relay, replays, scenarios, error);
    }
    if (!ready || given->script != NULL) {
        return ready ? write_script(given->script, replays) : STATUS_UNTESTED;
    }
    text command = {0};
    text_add_string(&command, given->realtime ? "replay --realtime" : "replay");
    text_printf(&command, given->port != 0 ? " --port %u" : "", given->port);
    run_results results = {0};
    int status = STATUS_UNTESTED;
    if (playing_run(&given->playing, &relay, command.bytes, scenarios, &results, error)) {
        point_into_captures(&results, replays);
        status = report_options_write(&given->playing.reports, &results);
    }
    run_results_free(&results);
    text_free(&command);
    return status;
}

int command_replay(int argc, char **argv) {
    replay_options given = {.playing = {.target = TARGET_OPTIONS_DEFAULT, .scope.played = PLAYED_CAPTURES}};
    const option options[] = {
        PORT_OPTION_ROW(given.port),
        {"realtime", NULL, "keep the capture's timing", .flag = &given.realtime},
        {"script", "FILE", "write the capture as a new script, and play nothing", .string = &given.script},
        PLAYING_OPTION_ROWS(given.playing),
    };
    const command_syntax syntax = {
        .usage = "replay CAPTURE|FOLDER... [OPTION...]",
        .about = "Plays the clients' side of captures against a relay, and judges the result by the rules.",
        .examples = "  relaycheck replay regressions/ --launch './my-relay --port {port}'\n"
                    "  relaycheck replay evening.pcap --script evening.session\n",
        .options = options,
        .option_count = COUNT_OF(options),
    };
    operand_list captures = {0};
    int status = STATUS_UNTESTED;
    if (!options_parse(&syntax, argc, argv, &captures, &status)) {
        return status;
    }
    if (captures.count == 0) {
        return command_error("replay needs a capture or a folder; see 'relaycheck replay --help'");
    }
    replay_list replays = {0};
    scenario_list scenarios = {0};
    text error = {0};
    status = replay(&given, captures, &replays, &scenarios, &error);
    if (error.length > 0) {
        status = command_error("%s", error.bytes);
    }
    for (size_t i = 0; i < replays.count; i++) {
        replay_script_free(&replays.items[i].made);
        free(replays.items[i].path);
    }
    free(replays.items);
    scenario_list_free(&scenarios);
    text_free(&error);
    return status;
}
