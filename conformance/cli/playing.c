#include "cli/playing.h"

#include "explore/failed_cases.h"
#include "report/shared/page.h"
#include "report/terminal/progress.h"
#include "run/capture_paths.h"
#include "run/known_failures.h"
#include "suite/generated.h"
#include "suite/select.h"
#include "support/clock.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

text playing_rerun(const target_options *given, const char *command) {
    text rerun = {0};
    text_add_shell_word(&rerun, program_name);
    text_printf(&rerun, " %s", command);
    target_options_repeat(given, &rerun);
    return rerun;
}

static bool read_shard(const char *given, unsigned long *part, unsigned long *parts, text *error) {
    char *rest = NULL;
    *part = strtoul(given, &rest, 10);
    *parts = *rest == '/' ? strtoul(rest + 1, &rest, 10) : 0;
    if (*rest != '\0' || strchr(given, '-') != NULL || *part < 1 || *part > *parts) {
        text_printf(error, "--shard takes I/N, such as 1/4, with I from 1 to N; not '%s'", given);
        return false;
    }
    return true;
}

/* Dealing them out in turn spreads each topic, and the slow ones, over all the shards. The paths keep step
 * with their scenarios, and were chosen beforehand so that shards can share a folder. */
static bool narrow(const playing_options *given, scenario_list *scenarios, capture_paths *saved,
                   run_scope *scope, text *error) {
    unsigned long part = 1;
    unsigned long parts = 1;
    if (given->shard != NULL && !read_shard(given->shard, &part, &parts, error)) {
        return false;
    }
    size_t kept = 0;
    size_t dealt = 0;
    for (size_t i = 0; i < scenarios->count; i++) {
        if ((!given->quick || scenarios->items[i].waiting < SCENARIO_SLOW) && dealt++ % parts == part - 1) {
            if (saved->count > 0) {
                char *unused = saved->items[kept];
                saved->items[kept] = saved->items[i];
                saved->items[i] = unused;
            }
            scenarios->items[kept++] = scenarios->items[i];
        } else {
            scenario_free(&scenarios->items[i]);
        }
    }
    scope->shards = parts;
    scope->slow_left_out = scenarios->count - dealt;
    scenarios->count = kept;
    if (kept == 0) {
        text_printf(error, "nothing is selected: %s leaves out all of those scenarios",
                    dealt == 0 ? "--quick" : "--shard");
    }
    return kept > 0;
}

static void show_progress(const run_progress *now) {
    report_progress(stderr, now);
}

progress_display playing_progress(void) {
    return stream_is_terminal(stderr)
               ? (progress_display){show_progress, COPROTO_SECOND / 4, COPROTO_SECOND / 4}
               : (progress_display){show_progress, 10 * COPROTO_SECOND, 20 * COPROTO_SECOND};
}

/* Before any is left out, since the script of one that is not played is the user's too. */
static bool prepare_files(const playing_options *given, const scenario_list *selected,
                          const capture_paths *saved, text *error) {
    command_files files = {0};
    profile_option_add_files(given->target.profile, &files);
    command_files_add(&files, FILE_OLD_LIST, "--known-failures", given->known_failures);
    command_files_add(&files, FILE_INPUT, "--selectors", given->selector_file);
    command_files_add(&files, FILE_FOLDER, "--save", given->save);
    for (size_t i = 0; i < selected->count; i++) {
        const scenario *each = &selected->items[i];
        if (!each->built_in) {
            command_files_add(&files, FILE_INPUT, "the file", each->file);
            command_files_add(&files, FILE_INPUT, "the file", each->case_file);
        }
    }
    report_options_add_files(&given->reports, &files);
    for (size_t i = 0; i < saved->count; i++) {
        command_files_add(&files, FILE_SAVED, "--save", saved->items[i]);
    }
    return command_files_prepare(&files, error);
}

static bool read_known_failures(known_failures *known, const char *path, const coproto_limits *limits,
                                const scenario_list *own, text *error) {
    scenario_list built_in = {0};
    bool is_read = suite_select(NULL, 0, limits, &built_in, error) &&
                   known_failures_read(known, path, &built_in, own, error);
    scenario_list_free(&built_in);
    return is_read;
}

bool playing_run(const playing_options *given, const target *relay, const char *command,
                 scenario_list *scenarios, run_results *results, text *error) {
    known_failures known = {0};
    run_scope scope = given->scope;
    capture_paths saved = capture_paths_in(given->save, scenarios);
    if ((given->known_failures != NULL &&
         !read_known_failures(&known, given->known_failures, &relay->limits, scenarios, error)) ||
        !prepare_files(given, scenarios, &saved, error) || !narrow(given, scenarios, &saved, &scope, error) ||
        !generated_fill_in(scenarios, &relay->limits, error)) {
        capture_paths_free(&saved);
        known_failures_free(&known);
        return false;
    }
    text rerun = playing_rerun(&given->target, command);
    text_add_string(&rerun, given->reports.strict ? " --strict" : "");
    run_plan plan = {.relay = *relay,
                     .patience = given->target.patience,
                     .jobs = given->jobs,
                     .is_whole_suite = scope.played == PLAYED_SUITE,
                     .rerun = rerun.bytes + 1,
                     .capture_paths = saved.items,
                     .progress = playing_progress()};
    *results = (run_results){.scope = scope,
                             .target = target_options_describe(relay),
                             .limits = relay->limits,
                             .strict = given->reports.strict};
    if (scope.slow_left_out > 0) {
        LIST_ADD(results->notes,
                 string_printf("--quick left out %zu cases that take waiting, such as timeouts.",
                               scope.slow_left_out));
    }
    if (relay->limits.transport == COPROTO_MESSAGES && scope.played == PLAYED_SUITE) {
        LIST_ADD(results->notes,
                 string_printf("The relay was tested over messages, so the rules and cases about "
                               "the byte stream were left out."));
    }
    coproto_time began = clock_now();
    link_catch_interrupts();
    bool tested = runner_run(&plan, scenarios, results, error);
    known_failures_apply(&known, scenarios, results);
    if (tested && !given->no_shrink && link_interrupted() == 0) {
        failed_cases_shrink(&plan, given->save, results);
    }
    results->duration = clock_now() - began;
    known_failures_free(&known);
    capture_paths_free(&saved);
    text_free(&rerun);
    return tested;
}
