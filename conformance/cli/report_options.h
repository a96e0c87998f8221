/* The options that choose a command's reports, and writing those. */
#ifndef CLI_REPORT_OPTIONS_H
#define CLI_REPORT_OPTIONS_H

#include "cli/command_files.h"
#include "cli/options.h"
#include "results/results.h"
#include "support/output_file.h"

typedef struct {
    const char *json, *junit, *html, *summary, *failures;
    bool strict, verbose, annotations;
} report_options;

/* Rows for a command's table of options. */
#define REPORT_OPTION_ROWS(given)                                                                            \
    {"strict", NULL, "fail on a broken SHOULD too", .flag = &(given).strict},                                \
        {"json", "FILE", "write a JSON report", .string = &(given).json},                                    \
        {"junit", "FILE", "write a JUnit report", .string = &(given).junit},                                 \
        {"html", "FILE", "write an HTML report", .string = &(given).html},                                   \
        {"summary", "FILE", "write a summary in Markdown", .string = &(given).summary},                      \
        {"annotations", NULL, "print annotations for GitHub Actions", .flag = &(given).annotations},         \
        {"write-known-failures", "FILE", "list the cases that fail", .string = &(given).failures}, {         \
        "verbose", NULL, "list every case", .flag = &(given).verbose                                         \
    }

/* Does nothing if `path` is NULL. */
bool report_file_write(const char *path, output_writer *writer, const void *results, text *error);
void report_options_add_files(const report_options *given, command_files *files);
/* Prints and writes the reports. Returns the exit status. */
int report_options_write(const report_options *given, const run_results *results);

#endif
