#include "cli/playing.h"

#include "link/clock.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

bool playing_run(const playing_options *given, const target *relay, const char *command,
                 const scenario_list *scenarios, run_results *results, text *error) {
    if (given->save != NULL && mkdir(given->save, 0777) != 0 && errno != EEXIST) {
        text_printf(error, "%s: cannot make the folder: %s", given->save, strerror(errno));
        return false;
    }
    if (!report_options_prepare(&given->reports, error)) {
        return false;
    }
    text rerun = {0};
    text_add_shell_word(&rerun, program_invocation_name);
    text_printf(&rerun, " %s%s", command, given->reports.strict ? " --strict" : "");
    target_options_repeat(&given->target, &rerun);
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
