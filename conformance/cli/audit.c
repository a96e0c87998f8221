#include "cli/capture_options.h"
#include "cli/commands.h"
#include "cli/report_options.h"

#include <errno.h>

static char *show_command(const capture_options *given, const char *profile, operand_list files) {
    text command = {0};
    text_add_shell_word(&command, program_name);
    text_add_string(&command, " show");
    for (size_t i = 0; i < files.count; i++) {
        text_add_shell_word(&command, files.items[i]);
    }
    capture_options_repeat(given, &command);
    if (profile != NULL) {
        text_add_string(&command, " --profile");
        text_add_shell_word(&command, profile);
    }
    char *words = string_printf("%s", command.bytes + 1);
    text_free(&command);
    return words;
}

int command_audit(int argc, char **argv) {
    target_options relay = TARGET_OPTIONS_DEFAULT;
    report_options reports = {0};
    capture_options capture = {0};
    const option options[] = {
        CAPTURE_OPTION_ROWS(capture),
        LIMIT_OPTION_ROWS(relay),
        {"strict", NULL, "fail on a broken SHOULD too", .flag = &reports.strict},
        {"json", "FILE", "write a JSON report", .string = &reports.json},
        {"html", "FILE", "write an HTML report", .string = &reports.html},
    };
    const command_syntax syntax = {
        .usage = "audit CAPTURE... [OPTION...]",
        .about =
            "Judges a capture offline: relaycheck's own, pcap or pcapng, gzipped or not. Several files are\n"
            "the parts of one capture, and - is standard input.",
        .examples = "  relaycheck audit evening.pcap --max-players 16\n",
        .options = options,
        .option_count = COUNT_OF(options),
    };
    operand_list files = {0};
    int status = STATUS_UNTESTED;
    if (!options_parse(&syntax, argc, argv, &files, &status)) {
        return status;
    }
    if (files.count == 0) {
        return command_error("audit needs a capture; see 'relaycheck audit --help'");
    }
    coproto_limits limits;
    audit_request asked;
    command_files touched = {0};
    report_options_add_files(&reports, &touched);
    opened_capture *opened = capture_options_prepare(&capture, &relay, files, &touched, &limits, &asked);
    if (opened == NULL) {
        return STATUS_UNTESTED;
    }
    run_results results = {.strict = reports.strict,
                           .capture.show_command = show_command(&capture, relay.profile, files)};
    text error = {0};
    bool judged = audit_run(asked, &results, &error);
    capture_close(opened);
    status = judged ? report_options_write(&reports, &results) : command_error("%s", text_string(&error));
    run_results_free(&results);
    text_free(&error);
    return status;
}
