/* What the commands that play against a relay share: their options, and running scenarios to a report. */
#ifndef CLI_PLAYING_H
#define CLI_PLAYING_H

#include "cli/report_options.h"
#include "cli/target_options.h"
#include "run/runner.h"

typedef struct {
    target_options target;
    report_options reports;
    run_scope scope;
    uint32_t jobs;
    const char *save, *shard, *known_failures, *selector_file;
    bool quick, no_shrink;
} playing_options;

#define JOBS_OPTION_ROW(jobs)                                                                                \
    { "jobs", "N", "run at most this many relays at once", .whole = &(jobs), .least = 1, .most = 256 }

#define PLAYING_OPTION_ROWS(given)                                                                           \
    TARGET_OPTION_ROWS((given).target), JOBS_OPTION_ROW((given).jobs),                                       \
        {"save", "DIR", "write a capture of each case that breaks a rule", .string = &(given).save},         \
        {"quick", NULL, "leave out the cases that must wait 3 s or more", .flag = &(given).quick},           \
        {"shard", "I/N", "play only the Ith of N equal parts", .string = &(given).shard},                    \
        {"known-failures", "FILE", "these cases and rules must fail, and no others",                         \
         .string = &(given).known_failures},                                                                 \
        REPORT_OPTION_ROWS((given).reports)

/* A space, and the shell command for the same target. */
text playing_rerun(const target_options *given, const char *command);

/* `command` is the words that start a rerun. The scenarios that the options leave out are removed. Free the
 * results whatever it returns. */
bool playing_run(const playing_options *given, const target *relay, const char *command,
                 scenario_list *scenarios, run_results *results, text *error);

/* On standard error: often for a terminal, and seldom for a log. */
progress_display playing_progress(void);

#endif
