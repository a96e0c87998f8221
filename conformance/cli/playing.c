#include "cli/playing.h"

#include "link/clock.h"

#include <errno.h>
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

bool playing_run(const playing_options *given, const target *relay, const char *command,
                 const scenario_list *scenarios, run_results *results, text *error) {
    if (!playing_make_folder(given->save, error) || !report_options_prepare(&given->reports, error)) {
        return false;
    }
    text rerun = playing_rerun(&given->target, command);
    text_add_string(&rerun, given->reports.strict ? " --strict" : "");
    run_plan plan = {.relay = *relay,
                     .patience = given->target.patience,
                     .jobs = given->jobs,
                     .rerun = rerun.bytes + 1,
                     .save = given->save,
                     .progress = stderr};
    *results = (run_results){
        .target = target_options_describe(relay), .limits = relay->limits, .strict = given->reports.strict};
    coproto_time began = clock_now();
    link_catch_interrupts();
    bool tested = runner_run(&plan, scenarios, results, error);
    results->duration = clock_now() - began;
    text_free(&rerun);
    return tested;
}
