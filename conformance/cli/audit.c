#include "audit/audit.h"
#include "cli/commands.h"
#include "cli/report_options.h"
#include "cli/target_options.h"

int command_audit(int argc, char **argv) {
    target_options relay = TARGET_OPTIONS_DEFAULT;
    report_options reports = {0};
    uint32_t port = 0;
    const option options[] = {
        PORT_OPTION_ROW(port),
        LIMIT_OPTION_ROWS(relay),
        {"strict", NULL, "fail on a broken SHOULD too", .flag = &reports.strict},
        {"json", "FILE", "write a JSON report", .string = &reports.json},
        {"html", "FILE", "write an HTML report", .string = &reports.html},
    };
    const command_syntax syntax = {
        .usage = "audit CAPTURE [OPTION...]",
        .about = "Judges a capture offline: relaycheck's own, pcap or pcapng.",
        .examples = "  relaycheck audit evening.pcap --max-players 16\n",
        .options = options,
        .option_count = COUNT_OF(options),
    };
    operand_list files = {0};
    int status = STATUS_UNTESTED;
    if (!options_parse(&syntax, argc, argv, &files, &status)) {
        return status;
    }
    if (files.count != 1) {
        return command_error("audit takes one capture; see 'relaycheck audit --help'");
    }
    coproto_limits limits;
    if (!profile_option_read(relay.profile, &limits)) {
        return STATUS_UNTESTED;
    }
    audit_request asked = {.path = files.items[0],
                           .port = (uint16_t)port,
                           .limits = relay.profile != NULL ? &limits : NULL,
                           .max_players = relay.max_players,
                           .patience = relay.patience,
                           .interrupted = link_interrupted};
    run_results results = {.strict = reports.strict};
    text error = {0};
    command_files touched = {0};
    command_files_add(&touched, FILE_INPUT, "the capture", asked.path);
    profile_option_add_files(relay.profile, &touched);
    report_options_add_files(&reports, &touched);
    link_catch_interrupts_in_calls();
    bool judged = command_files_prepare(&touched, &error) && audit_run(asked, &results, &error);
    status = judged ? report_options_write(&reports, &results) : command_error("%s", text_string(&error));
    run_results_free(&results);
    text_free(&error);
    return status;
}
