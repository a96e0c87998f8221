#include "cli/commands.h"
#include "cli/playing.h"
#include "explore/explorer.h"
#include "report/shared/page.h"
#include "report/terminal/progress.h"
#include "results/conclusion.h"
#include "support/clock.h"

#include <math.h>

#define DEFAULT_FOLDER "relaycheck-findings"

typedef struct {
    target_options target;
    double seed; /* negative if not given */
    double seconds;
    uint32_t jobs, most_findings;
    const char *folder;
    report_options reports;
} explore_options;

static void show_progress(const run_results *so_far) {
    report_exploration_progress(stderr, so_far);
}

/* The default folder is made only once there is a finding. */
static bool prepare_files(const explore_options *given, text *error) {
    command_files files = {0};
    profile_option_add_files(given->target.profile, &files);
    command_files_add(&files, FILE_FOLDER, "--out", given->folder);
    report_options_add_files(&given->reports, &files);
    return command_files_prepare(&files, error);
}

static int explore(const explore_options *given, run_results *results, text *error) {
    explore_plan plan = {
        .run = {.patience = given->target.patience, .jobs = given->jobs, .progress = playing_progress()},
        .folder = given->folder != NULL ? given->folder : DEFAULT_FOLDER,
        .progress = show_progress,
        .progress_interval = stream_is_terminal(stderr) ? COPROTO_SECOND / 4 : 10 * COPROTO_SECOND,
        .duration = (coproto_time)(given->seconds * COPROTO_SECOND),
        .most_findings = given->most_findings};
    if (!target_options_resolve(&given->target, &plan.run.relay, error) || !prepare_files(given, error)) {
        return STATUS_UNTESTED;
    }
    text rerun = playing_rerun(&given->target, "run");
    plan.run.rerun = rerun.bytes + 1;
    results->target = target_options_describe(&plan.run.relay);
    results->limits = plan.run.relay.limits;
    fprintf(stderr, "exploring for %g s with --seed %u\n", given->seconds, results->explored.seed);
    link_catch_interrupts();
    bool tested = explorer_run(&plan, results, error);
    text_free(&rerun);
    results->ending = link_interrupted() != 0 ? WAS_INTERRUPTED : tested ? RAN_TO_END : MET_AN_ERROR;
    bool has_played = results->ending == WAS_INTERRUPTED ? results->explored.sessions > 0 : tested;
    if (!has_played && results->cases.count == 0) {
        text_add_string(error, error->length == 0 ? "interrupted before any session had ended" : "");
        return STATUS_UNTESTED;
    }
    /* The findings' names were not known at the start, and one may be the report's. */
    report_options reports = given->reports;
    text clash = {0};
    bool is_clear = prepare_files(given, &clash);
    reports.json = is_clear ? reports.json : NULL;
    int status = report_options_write(&reports, results);
    if (!is_clear) {
        status = command_error("%s", text_string(&clash));
    }
    text_free(&clash);
    return results->explored.lost_a_file ? STATUS_UNTESTED : status;
}

int command_explore(int argc, char **argv) {
    explore_options given = {.target = TARGET_OPTIONS_DEFAULT, .seed = -1, .seconds = 60};
    const option options[] = {
        {"seed", "N", "the same seed gives the same sessions", .number = &given.seed, .most = UINT32_MAX},
        {"seconds", "N", "for how long; 60 if not given", .number = &given.seconds, .least = 0.1,
         .most = 1e7},
        {"out", "DIR", "where findings go; " DEFAULT_FOLDER " if not given", .string = &given.folder},
        {"max-findings", "N", "stop after that many", .whole = &given.most_findings, .least = 1,
         .most = 1000},
        TARGET_OPTION_ROWS(given.target),
        JOBS_OPTION_ROW(given.jobs),
        {"strict", NULL, "fail on a broken SHOULD too", .flag = &given.reports.strict},
        {"json", "FILE", "write a JSON report", .string = &given.reports.json},
    };
    const command_syntax syntax = {
        .usage = "explore [OPTION...]",
        .about = "Plays random sessions against a relay, and writes each finding as a short script.",
        .examples = "  relaycheck explore --launch './my-relay --port {port}' --max-players 16\n"
                    "  relaycheck explore --connect 127.0.0.1:7777 --seed 7 --seconds 300 --out found\n",
        .options = options,
        .option_count = COUNT_OF(options),
    };
    int status = STATUS_UNTESTED;
    if (!options_parse(&syntax, argc, argv, NULL, &status)) {
        return status;
    }
    if (given.seed != floor(given.seed)) {
        return command_error("--seed takes a whole number");
    }
    uint32_t drawn = (uint32_t)((uint64_t)(clock_unix_time() * 1e6) % 1000000000) ^ (uint32_t)uv_os_getpid();
    run_results results = {.kind = RESULTS_OF_EXPLORATION,
                           .explored.seed = given.seed >= 0 ? (uint32_t)given.seed : drawn,
                           .strict = given.reports.strict};
    text error = {0};
    status = explore(&given, &results, &error);
    if (error.length > 0) {
        command_error("%s", error.bytes);
    }
    run_results_free(&results);
    text_free(&error);
    return status;
}
