#include "replay/replay.h"
#include "cli/capture_options.h"
#include "cli/commands.h"
#include "cli/playing.h"
#include "explore/capture_shrinking.h"
#include "report/terminal/progress.h"
#include "script/words.h"
#include "support/clock.h"
#include "support/output_file.h"
#include "system/files.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { SHRINKING_SECONDS = 40 };

typedef struct {
    opened_capture *opened;
    capture_replay replay;
} replayed;

typedef struct {
    playing_options playing;
    capture_options capture;
    bool is_realtime, joins, redacts;
    const char *script, *shrunk;
    double seconds;

    operand_list operands;
    target relay;
    LIST(replayed *) captures;
    text error;
} replaying;

static void show_reading(const char *name, coproto_time read) {
    static coproto_time next;
    progress_display display = playing_progress();
    next = next != 0 ? next : clock_now() + display.delay;
    if (clock_now() >= next) {
        report_reading_progress(stderr, name, read);
        next = clock_now() + display.interval;
    }
}

static bool make_plan(replaying *self, replayed *of, bool stops_at_finding) {
    replay_plan_free(&of->replay.plan);
    bool is_made =
        replay_plan_make(&of->replay.plan,
                         (replay_request){of->opened, self->relay.limits, self->is_realtime, self->redacts,
                                          stops_at_finding, link_interrupted, show_reading},
                         &self->error);
    report_reading_progress(stderr, NULL, 0);
    return is_made;
}

static bool add_capture(replaying *self, operand_list files) {
    replayed *added = LIST_ADD(self->captures, memory_new(sizeof *added));
    added->opened = capture_options_open(&self->capture, files, &self->error);
    return added->opened != NULL && make_plan(self, added, self->shrunk != NULL);
}

typedef struct {
    const char *folder, *ending;
    LIST(char *) paths;
} capture_search;

static void note_capture(const char *name, void *user) {
    capture_search *search = user;
    if (has_suffix(name, search->ending)) {
        LIST_ADD(search->paths, string_printf("%s/%s", search->folder, name));
    }
}

static bool add_operand(replaying *self, char *path) {
    static const char *const ENDINGS[] = {".jsonl",     ".jsonl.gz", ".pcap",   ".pcap.gz", ".pcapng",
                                          ".pcapng.gz", ".cap",      ".cap.gz", ".capture", ".capture.gz"};
    capture_search search = {.folder = path};
    for (size_t i = 0; i < COUNT_OF(ENDINGS); i++) {
        search.ending = ENDINGS[i];
        folder_visit(path, note_capture, &search);
    }
    bool added = search.paths.count > 0 || add_capture(self, (operand_list){&path, 1});
    for (size_t i = 0; i < search.paths.count; i++) {
        added = added && add_capture(self, (operand_list){&search.paths.items[i], 1});
        free(search.paths.items[i]);
    }
    free(search.paths.items);
    return added;
}

static bool open_captures(replaying *self) {
    command_files files = {0};
    link_catch_interrupts_in_calls();
    for (size_t i = 0; i < self->operands.count; i++) {
        command_files_add(&files, FILE_INPUT, "the file", self->operands.items[i]);
    }
    command_files_add(&files, FILE_NEW, "--script", self->script);
    command_files_add(&files, FILE_NEW, "--shrink", self->shrunk);
    if (self->shrunk != NULL) {
        report_options_add_files(&self->playing.reports, &files);
    }
    bool is_ready = command_files_prepare(&files, &self->error) &&
                    target_options_resolve(&self->playing.target, &self->relay, &self->error);
    for (size_t i = 0; is_ready && !self->joins && i < self->operands.count; i++) {
        is_ready = add_operand(self, self->operands.items[i]);
    }
    return is_ready && (!self->joins || add_capture(self, self->operands)) &&
           (self->captures.count == 1 || (self->script == NULL && self->shrunk == NULL) ||
            refuse(&self->error, "%s takes one capture; --join makes one of several files",
                   self->script != NULL ? "--script" : "--shrink"));
}

static bool save_script(replaying *self, const char *path, const text *script) {
    return (link_interrupted() == 0 || refuse(&self->error, "interrupted")) &&
           (output_file_write_new(path, script) ||
            refuse(&self->error, "%s: cannot write the script: %s", path, strerror(errno)));
}

static bool write_script(replaying *self) {
    text script = {0};
    bool is_written = replay_write_script(&self->captures.items[0]->replay.plan, &script, &self->error) &&
                      save_script(self, self->script, &script);
    text_free(&script);
    return is_written;
}

static void add_remarks(const replaying *self, run_results *results) {
    for (size_t i = 0; i < self->captures.count; i++) {
        const replayed *each = self->captures.items[i];
        for (size_t k = 0; k < each->replay.plan.remarks.count; k++) {
            text note = {0};
            text_add_escaped(&note, capture_name(each->opened), strlen(capture_name(each->opened)));
            text_printf(&note, ": %s", each->replay.plan.remarks.items[k]);
            LIST_ADD(results->notes, note.bytes);
        }
    }
}

static bool play_captures(replaying *self, run_results *results) {
    scenario_list scenarios = {0};
    bool is_ready = true;
    for (size_t i = 0; is_ready && i < self->captures.count; i++) {
        is_ready = replay_add_scenario(&self->captures.items[i]->replay, &scenarios, &self->error);
    }
    for (size_t i = 1; scenarios.count > 0 && self->joins && i < self->operands.count; i++) {
        text words = {0};
        text_add_string(&words, scenarios.items[0].selector);
        text_add_shell_word(&words, self->operands.items[i]);
        free(scenarios.items[0].selector);
        scenarios.items[0].selector = words.bytes;
    }
    text command = {0};
    text_printf(&command, "replay%s%s%s", self->is_realtime ? " --realtime" : "",
                self->joins ? " --join" : "", self->redacts ? " --redact" : "");
    capture_options_repeat(&self->capture, &command);
    is_ready = is_ready &&
               playing_run(&self->playing, &self->relay, command.bytes, &scenarios, results, &self->error);
    add_remarks(self, results);
    scenario_list_free(&scenarios);
    text_free(&command);
    return is_ready;
}

/* A confirmed script is saved and played once more, and its results replace the others. */
static triage_result shrink_at(replaying *self, uint64_t place, coproto_rule rule, run_results *results) {
    run_plan plan = {.relay = self->relay, .patience = self->playing.target.patience};
    capture_fault fault = {&self->captures.items[0]->replay.plan, place, rule,
                           (coproto_time)(self->seconds * plan.patience * COPROTO_SECOND)};
    fprintf(stderr, "shrinking the breach of %s, for at most %.0f s\n", coproto_rule_id(rule),
            in_seconds(fault.duration));
    text script = {0};
    scenario_list scenarios = {0};
    link_catch_interrupts();
    triage_result result = capture_shrink(&plan, fault, &script, &self->error);
    if (result == TRIAGE_CONFIRMED && save_script(self, self->shrunk, &script) &&
        script_read_file(self->shrunk, &self->relay.limits, &scenarios, &self->error)) {
        playing_options again = self->playing;
        again.scope.played = PLAYED_SELECTION;
        again.known_failures = NULL;
        run_results_free(results);
        if (playing_run(&again, &self->relay, "run", &scenarios, results, &self->error)) {
            LIST_ADD(results->cases.items[0].scripts,
                     (short_script){scenarios.items[0].first_rule, string_printf("%s", script.bytes),
                                    string_printf("%s", self->shrunk)});
        }
    }
    scenario_list_free(&scenarios);
    text_free(&script);
    return result;
}

/* The recording's own finding is tried first, since that takes no replay of the whole. */
static bool shrink(replaying *self, run_results *results) {
    replayed *only = self->captures.items[0];
    const replay_plan *plan = &only->replay.plan;
    if (plan->recorded_rule != COPROTO_RULE_NONE &&
        (shrink_at(self, plan->recorded_place, plan->recorded_rule, results) == TRIAGE_CONFIRMED ||
         self->error.length > 0 || !make_plan(self, only, false))) {
        return self->error.length == 0;
    }
    if (!play_captures(self, results)) {
        return false;
    }
    const finding_list *findings = &results->cases.items[0].findings;
    const finding *first =
        finding_list_first_must(findings) != NULL ? finding_list_first_must(findings) : findings->items;
    if (findings->count == 0 || link_interrupted() != 0) {
        LIST_ADD(results->notes,
                 string_printf("No script was written, since %s.",
                               findings->count == 0 ? "the replay has no finding" : "it was interrupted"));
        return true;
    }
    triage_result result = shrink_at(self, first->place, first->rule, results);
    if (result != TRIAGE_CONFIRMED) {
        LIST_ADD(results->notes,
                 string_printf("No script was written, since %s.",
                               result == TRIAGE_OUT_OF_TIME ? "shrinking took too long; give more --seconds"
                                                            : "the finding did not come back in shrinking"));
    }
    return self->error.length == 0;
}

static int replay(replaying *self) {
    run_results results = {0};
    int status = STATUS_UNTESTED;
    if (!open_captures(self)) {
        return status;
    }
    if (self->script != NULL) {
        status = write_script(self) ? STATUS_HELD : status;
    } else if (self->shrunk != NULL ? shrink(self, &results) : play_captures(self, &results)) {
        status = report_options_write(&self->playing.reports, &results);
    }
    run_results_free(&results);
    return status;
}

int command_replay(int argc, char **argv) {
    replaying self = {.playing = {.target = TARGET_OPTIONS_DEFAULT, .scope.played = PLAYED_CAPTURES},
                      .seconds = SHRINKING_SECONDS};
    const option options[] = {
        CAPTURE_OPTION_ROWS(self.capture),
        {"join", NULL, "the files are the parts of one capture", .flag = &self.joins},
        {"realtime", NULL, "keep the capture's timing", .flag = &self.is_realtime},
        {"shrink", "FILE", "write a short script for the first finding", .string = &self.shrunk},
        {"seconds", "N", "how long shrinking may take; 40 if not given", .number = &self.seconds, .least = 1,
         .most = 86400},
        {"script", "FILE", "write the capture as a new script, and play nothing", .string = &self.script},
        REDACT_OPTION_ROW(self.redacts),
        PLAYING_OPTION_ROWS(self.playing),
    };
    const command_syntax syntax = {
        .usage = "replay CAPTURE|FOLDER... [OPTION...]",
        .about = "Plays the clients' side of captures against a relay, and judges the result by the rules.",
        .examples = "  relaycheck replay regressions/ --launch './my-relay --port {port}'\n"
                    "  relaycheck replay evening.pcap --launch './my-relay --port {port}' --redact --shrink "
                    "bug.session\n",
        .options = options,
        .option_count = COUNT_OF(options),
    };
    int status = STATUS_UNTESTED;
    if (!options_parse(&syntax, argc, argv, &self.operands, &status)) {
        return status;
    }
    if (self.operands.count == 0 || (self.script != NULL && self.shrunk != NULL)) {
        return command_error(self.operands.count == 0
                                 ? "replay needs a capture or a folder; see 'relaycheck replay --help'"
                                 : "give either --script or --shrink");
    }
    status = replay(&self);
    if (self.error.length > 0) {
        status = command_error("%s", self.error.bytes);
    }
    for (size_t i = 0; i < self.captures.count; i++) {
        replay_plan_free(&self.captures.items[i]->replay.plan);
        capture_close(self.captures.items[i]->opened);
        free(self.captures.items[i]);
    }
    free(self.captures.items);
    text_free(&self.error);
    return status;
}
