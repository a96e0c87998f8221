#include "cli/report_options.h"

#include "cli/commands.h"
#include "report/report.h"

#include <errno.h>
#include <string.h>

typedef void report_writer(FILE *out, const run_results *results);

/* With no results, only creates the file. */
static bool write_file(const char *path, report_writer *writer, const run_results *results, text *error) {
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

static bool write_files(const report_options *given, const run_results *results, text *error) {
    return write_file(given->json, report_json, results, error) &&
           write_file(given->junit, report_junit, results, error);
}

bool report_options_prepare(const report_options *given, text *error) {
    return write_files(given, NULL, error);
}

int report_options_write(const report_options *given, const run_results *results) {
    report_terminal(stdout, results, given->verbose);
    text error = {0};
    int status = run_results_failed(results) ? STATUS_BROKEN : STATUS_HELD;
    if (!write_files(given, results, &error)) {
        status = command_error("%s", text_string(&error));
    } else if (run_results_verdict(results) == VERDICT_SKIP) {
        status = STATUS_UNTESTED;
    }
    text_free(&error);
    return status;
}
