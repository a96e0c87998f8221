/* The options that choose a command's reports, and writing those. */
#ifndef CLI_REPORT_OPTIONS_H
#define CLI_REPORT_OPTIONS_H

#include "cli/options.h"
#include "results/results.h"

#include <stdio.h>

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

typedef void report_writer(FILE *out, const void *results);

/* Does nothing if `path` is NULL. With no results, only empties the file. */
bool report_file_write(const char *path, report_writer *writer, const void *results, text *error);
/* Empties the report files, so that a path that cannot be written shows before the work is done, and no
 * earlier report can pass for this one's. */
bool report_options_prepare(const report_options *given, text *error);
/* Prints and writes the reports. Returns the exit status. */
int report_options_write(const report_options *given, const run_results *results);

#endif
