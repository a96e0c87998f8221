#include "cli/commands.h"
#include "cli/report_options.h"
#include "report/html/html.h"
#include "report/terminal/comparison.h"

#include <stdlib.h>

static bool read_reports(const operand_list *files, report_list *reports, text *error) {
    for (size_t i = 0; i < files->count; i++) {
        const cJSON *tree = stored_report_read(files->items[i], error);
        if (tree == NULL) {
            return false;
        }
        LIST_ADD(*reports, (named_report){files->items[i], tree});
    }
    return true;
}

static void write_page(FILE *out, const void *reports) {
    report_html(out, reports);
}

int command_compare(int argc, char **argv) {
    const char *html = NULL;
    const option options[] = {{"html", "FILE", "write the comparison as an HTML report", .string = &html}};
    const command_syntax syntax = {
        .usage = "compare REPORT.json... [OPTION...]",
        .about = "Puts the JSON reports of run, replay or audit side by side.",
        .examples = "  relaycheck compare ours.json theirs.json --html both.html\n",
        .options = options,
        .option_count = COUNT_OF(options),
    };
    operand_list files = {0};
    int status = STATUS_UNTESTED;
    if (!options_parse(&syntax, argc, argv, &files, &status)) {
        return status;
    }
    if (files.count == 0) {
        return command_error("compare takes JSON reports; see 'relaycheck compare --help'");
    }
    report_list reports = {0};
    text error = {0};
    command_files touched = {0};
    for (size_t i = 0; i < files.count; i++) {
        command_files_add(&touched, FILE_INPUT, "the report", files.items[i]);
    }
    command_files_add(&touched, FILE_REPORT, "--html", html);
    if (command_files_prepare(&touched, &error) && read_reports(&files, &reports, &error) &&
        report_file_write(html, write_page, &reports, &error)) {
        report_comparison(stdout, &reports);
        status = STATUS_HELD;
    } else {
        status = command_error("%s", text_string(&error));
    }
    for (size_t i = 0; i < reports.count; i++) {
        cJSON_Delete((cJSON *)reports.items[i].tree);
    }
    free(reports.items);
    text_free(&error);
    return status;
}
