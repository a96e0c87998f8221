#include "cli/commands.h"
#include "cli/report_options.h"
#include "cli/target_options.h"
#include "report/audit_report.h"

#include <errno.h>
#include <string.h>

static int report(const audit *done, const report_options *given) {
    report_audit_terminal(stdout, done, given->strict);
    if (given->json != NULL) {
        FILE *out = fopen(given->json, "we");
        if (out != NULL) {
            report_audit_json(out, done, given->strict);
        }
        if (out == NULL || (ferror(out) | fclose(out)) != 0) {
            return command_error("%s: cannot write the report: %s", given->json, strerror(errno));
        }
    }
    return audit_has_failed(done, given->strict) ? STATUS_BROKEN : STATUS_HELD;
}

int command_audit(int argc, char **argv) {
    target_options relay = TARGET_OPTIONS_DEFAULT;
    report_options reports = {0};
    uint32_t port = 0;
    const option options[] = {
        PORT_OPTION_ROW(port),
        LIMIT_OPTION_ROWS(relay),
        {"strict", NULL, "fail on a broken SHOULD too", .flag = &reports.strict},
        {"json", "FILE", "write a JSON report", .string = &reports.json},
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
    audit_request asked = {files.items[0],    (uint16_t)port, relay.profile != NULL ? &limits : NULL,
                           relay.max_players, relay.patience, NULL};
    audit done = {0};
    text error = {0};
    bool judged = target_options_limits(&relay, &limits, &error) && audit_run(&done, asked, &error);
    status = judged ? report(&done, &reports) : command_error("%s", text_string(&error));
    audit_free(&done);
    text_free(&error);
    return status;
}
