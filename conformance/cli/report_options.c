#include "cli/report_options.h"

#include "cli/commands.h"
#include "report/github/github.h"
#include "report/html/html.h"
#include "report/json/json.h"
#include "report/junit/junit.h"
#include "report/terminal/terminal.h"
#include "run/known_failures.h"

#include <errno.h>
#include <string.h>

bool report_file_write(const char *path, report_writer *writer, const void *results, text *error) {
    if (path == NULL) {
        return true;
    }
    FILE *out = fopen(path, "we");
    bool written = out != NULL;
    if (out != NULL) {
        if (results != NULL) {
            writer(out, results);
        }
        written = ferror(out) == 0;
        written &= fclose(out) == 0;
    }
    if (!written) {
        text_printf(error, "%s: cannot write the report: %s", path, strerror(errno));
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

/* The list of failures is not emptied beforehand: it may be the one that the run reads. */
static bool write_files(const report_options *given, const run_results *results, text *error) {
    bool wants_tree = results != NULL && (given->json != NULL || given->html != NULL);
    cJSON *tree = wants_tree ? report_tree(results) : NULL;
    bool written = report_file_write(given->json, write_json, tree, error) &&
                   report_file_write(given->html, write_html, tree, error);
    cJSON_Delete(tree);
    return written && report_file_write(given->junit, write_junit, results, error) &&
           report_file_write(given->summary, write_summary, results, error) &&
           (results == NULL || report_file_write(given->failures, write_failures, results, error));
}

bool report_options_prepare(const report_options *given, text *error) {
    FILE *list = given->failures != NULL ? fopen(given->failures, "ae") : NULL;
    if (given->failures != NULL && (list == NULL || fclose(list) != 0)) {
        text_printf(error, "%s: cannot write the list: %s", given->failures, strerror(errno));
        return false;
    }
    return write_files(given, NULL, error);
}

int report_options_write(const report_options *given, const run_results *results) {
    (given->annotations ? report_annotated : report_terminal)(stdout, results, given->verbose);
    text error = {0};
    static const int STATUSES[] = {[VERDICT_PASS] = STATUS_HELD,
                                   [VERDICT_WARN] = STATUS_HELD,
                                   [VERDICT_FAIL] = STATUS_BROKEN,
                                   [VERDICT_SKIP] = STATUS_UNTESTED};
    int status = write_files(given, results, &error) ? STATUSES[run_results_verdict(results)]
                                                     : command_error("%s", text_string(&error));
    text_free(&error);
    return status;
}
