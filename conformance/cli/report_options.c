#include "cli/report_options.h"

#include "cli/commands.h"
#include "link/link.h"
#include "report/github/github.h"
#include "report/html/html.h"
#include "report/json/json.h"
#include "report/junit/junit.h"
#include "report/terminal/terminal.h"
#include "results/conclusion.h"
#include "run/known_failures.h"

#include <errno.h>
#include <string.h>

bool report_file_write(const char *path, output_writer *writer, const void *results, text *error) {
    bool written = path == NULL || output_file_write(path, writer, results);
    if (!written) {
        text_printf(error, "%s%s: cannot write the report: %s", error->length > 0 ? "\n" : "", path,
                    strerror(errno));
    }
    return written;
}

static void write_json(FILE *out, const void *tree) {
    report_json(out, tree);
}

static void write_html(FILE *out, const void *tree) {
    report_html(out, &(report_list){.items = &(named_report){"", tree}, .count = 1});
}

static void write_junit(FILE *out, const void *results) {
    report_junit(out, results);
}

static void write_summary(FILE *out, const void *results) {
    report_markdown(out, results);
}

static void write_failures(FILE *out, const void *results) {
    known_failures_write(out, results);
}

/* One that cannot be written does not cost the others. */
static bool write_files(const report_options *given, const run_results *results, text *error) {
    cJSON *tree = given->json != NULL || given->html != NULL ? report_tree(results) : NULL;
    bool written = report_file_write(given->json, write_json, tree, error);
    written &= report_file_write(given->html, write_html, tree, error);
    cJSON_Delete(tree);
    written &= report_file_write(given->junit, write_junit, results, error);
    written &= report_file_write(given->summary, write_summary, results, error);
    /* A partial list would lose the failures that were not reached. */
    if (results->ending == RAN_TO_END) {
        written &= report_file_write(given->failures, write_failures, results, error);
    }
    return written;
}

void report_options_add_files(const report_options *given, command_files *files) {
    command_files_add(files, FILE_REPORT, "--json", given->json);
    command_files_add(files, FILE_REPORT, "--html", given->html);
    command_files_add(files, FILE_REPORT, "--junit", given->junit);
    command_files_add(files, FILE_REPORT, "--summary", given->summary);
    command_files_add(files, FILE_NEW_LIST, "--write-known-failures", given->failures);
}

int report_options_write(const report_options *given, const run_results *results) {
    text error = {0};
    link_catch_interrupts_in_calls();
    /* A report file can be the log too. */
    uint64_t token = given->annotations ? github_stop_commands(stdout) : 0;
    report_terminal(stdout, results, given->verbose);
    bool written = write_files(given, results, &error);
    if (given->annotations) {
        github_resume_commands(stdout, token);
        report_annotations(stdout, results);
    }
    static const int STATUSES[] = {[VERDICT_PASS] = STATUS_HELD,
                                   [VERDICT_WARN] = STATUS_HELD,
                                   [VERDICT_FAIL] = STATUS_BROKEN,
                                   [VERDICT_SKIP] = STATUS_UNTESTED};
    int status = written ? STATUSES[run_results_verdict(results)] : command_error("%s", text_string(&error));
    text_free(&error);
    return status;
}
