#include "cli/capture_options.h"

opened_capture *capture_options_open(const capture_options *given, operand_list files, text *error) {
    return capture_open(
        (capture_request){files.items, files.count, {(uint16_t)given->port, given->relay}, link_interrupted},
        error);
}

opened_capture *capture_options_prepare(const capture_options *given, const target_options *relay,
                                        operand_list files, command_files *touched, coproto_limits *limits,
                                        audit_request *asked) {
    text error = {0};
    link_catch_interrupts_in_calls();
    if (!profile_option_read(relay->profile, limits)) {
        command_files_free(touched);
        return NULL;
    }
    for (size_t i = 0; i < files.count; i++) {
        command_files_add(touched, FILE_INPUT, "the capture", files.items[i]);
    }
    profile_option_add_files(relay->profile, touched);
    opened_capture *opened =
        command_files_prepare(touched, &error) ? capture_options_open(given, files, &error) : NULL;
    if (opened == NULL) {
        command_error("%s", text_string(&error));
    }
    text_free(&error);
    *asked = (audit_request){.capture = opened,
                             .limits = relay->profile != NULL ? limits : NULL,
                             .max_players = relay->max_players,
                             .patience = relay->patience,
                             .interrupted = link_interrupted};
    return opened;
}

void capture_options_repeat(const capture_options *given, text *command) {
    text_printf(command, given->port != 0 ? " --port %u" : "", given->port);
    if (given->relay != NULL) {
        text_add_string(command, " --relay");
        text_add_shell_word(command, given->relay);
    }
}
