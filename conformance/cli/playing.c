#include "cli/playing.h"

#include "link/clock.h"
#include "report/terminal/progress.h"
#include "run/known_failures.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

bool playing_make_folder(const char *path, text *error) {
    struct stat found;
    if (path == NULL || (stat(path, &found) == 0 && S_ISDIR(found.st_mode)) || mkdir(path, 0777) == 0) {
        return true;
    }
    text_printf(error, "%s: cannot make the folder: %s", path, strerror(errno));
    return false;
}

text playing_rerun(const target_options *given, const char *command) {
    text rerun = {0};
    text_add_shell_word(&rerun, program_invocation_name);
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

/* Dealing them out in turn spreads each topic, and the slow ones, over all the shards. */
static bool narrow(const playing_options *given, scenario_list *scenarios, size_t *slow, text *error) {
    unsigned long part = 1;
    unsigned long parts = 1;
    if (given->shard != NULL && !read_shard(given->shard, &part, &parts, error)) {
        return false;
    }
    size_t kept = 0;
    size_t dealt = 0;
    for (size_t i = 0; i < scenarios->count; i++) {
        if ((!given->quick || scenarios->items[i].waiting < SCENARIO_SLOW) && dealt++ % parts == part - 1) {
            scenarios->items[kept++] = scenarios->items[i];
        } else {
            scenario_free(&scenarios->items[i]);
        }
    }
    *slow = scenarios->count - dealt;
    scenarios->count = kept;
    if (kept == 0) {
        text_printf(error, "nothing is selected: %s leaves out all of those scenarios",
                    dealt == 0 ? "--quick" : "--shard");
    }
    return kept > 0;
}

static void show_progress(const case_result *ended, size_t done, size_t total) {
    report_progress(stderr, ended, done, total);
}

bool playing_run(const playing_options *given, const target *relay, const char *command,
                 scenario_list *scenarios, run_results *results, text *error) {
    known_failures known = {0};
    size_t left_out = 0;
    if ((given->known_failures != NULL &&
         !known_failures_read(&known, given->known_failures, &relay->limits, scenarios, error)) ||
        !narrow(given, scenarios, &left_out, error) || !playing_make_folder(given->save, error) ||
        !report_options_prepare(&given->reports, error)) {
        known_failures_free(&known);
        return false;
    }
    text rerun = playing_rerun(&given->target, command);
    text_add_string(&rerun, given->reports.strict ? " --strict" : "");
    run_plan plan = {.relay = *relay,
                     .patience = given->target.patience,
                     .jobs = given->jobs,
                     .rerun = rerun.bytes + 1,
                     .save = given->save,
                     .progress = show_progress};
    *results = (run_results){
        .target = target_options_describe(relay), .limits = relay->limits, .strict = given->reports.strict};
    if (left_out > 0) {
        LIST_ADD(results->notes,
                 string_printf("--quick left out %zu cases that take waiting, such as timeouts.", left_out));
    }
    coproto_time began = clock_now();
    link_catch_interrupts();
    bool tested = runner_run(&plan, scenarios, results, error);
    results->duration = clock_now() - began;
    known_failures_apply(&known, scenarios, results);
    known_failures_free(&known);
    text_free(&rerun);
    return tested;
}
