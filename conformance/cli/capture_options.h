/* The options of the commands that read a capture. */
#ifndef CLI_CAPTURE_OPTIONS_H
#define CLI_CAPTURE_OPTIONS_H

#include "audit/audit.h"
#include "cli/command_files.h"
#include "cli/target_options.h"

typedef struct {
    uint32_t port;
    const char *relay;
} capture_options;

#define CAPTURE_OPTION_ROWS(given)                                                                           \
    {"port",     "N",          "the relay's port in a pcap; found if not given", .whole = &(given).port,     \
     .least = 1, .most = 65535},                                                                             \
    {                                                                                                        \
        "relay", "ADDRESS:PORT", "the relay, if a pcap has several on one port", .string = &(given).relay    \
    }

#define REDACT_OPTION_ROW(redacts)                                                                           \
    { "redact", NULL, "replace addresses, and the strings that no rule reads", .flag = &(redacts) }

/* Catches interrupts from here on. NULL, with the cause, if it cannot be opened. */
opened_capture *capture_options_open(const capture_options *given, operand_list files, text *error);
/* For a command that judges one capture offline: reads the profile into `limits`, checks the files, and opens
 * the capture. Prints the mistake, if there is one. Frees `touched`; close the request's capture afterwards.
 */
opened_capture *capture_options_prepare(const capture_options *given, const target_options *relay,
                                        operand_list files, command_files *touched, coproto_limits *limits,
                                        audit_request *asked);
/* Adds the options to a shell command. */
void capture_options_repeat(const capture_options *given, text *command);

#endif
