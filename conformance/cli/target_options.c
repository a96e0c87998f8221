#include "cli/target_options.h"

#include "script/profile.h"
#include "support/secrets.h"

#include <coproto/relay.h>
#include <stdlib.h>

enum { STARTUP_SECONDS = 30 };

static bool read_limits(const target_options *given, coproto_limits *limits, text *error) {
    *limits = coproto_limits_standard();
    if (given->profile != NULL && !profile_read_file(given->profile, limits, error)) {
        return false;
    }
    if (given->max_players != 0) {
        limits->max_players = given->max_players;
    }
    return transport_option_resolve(given->transport, limits, error) &&
           (limits->transport == COPROTO_MESSAGES || (given->loss == 0 && given->lag == 0) ||
            refuse(error, "--loss and --lag need --transport gns"));
}

bool target_options_resolve(const target_options *given, target *relay, text *error) {
    if ((given->launch != NULL) + (given->connect != NULL) + given->simulate > 1) {
        text_add_string(error, "give only one of --launch, --connect and --simulate");
        return false;
    }
    if (given->launch == NULL && (given->launch_port != 0 || given->startup_seconds != 0)) {
        text_add_string(error, "--launch-port and --startup-seconds need --launch");
        return false;
    }
    double startup = given->startup_seconds != 0 ? given->startup_seconds : STARTUP_SECONDS * given->patience;
    *relay = (target){.kind = given->simulate ? TARGET_SIMULATED : TARGET_REFERENCE,
                      .command = given->launch,
                      .endpoint = given->connect,
                      .allow_remote = given->allow_remote,
                      .one_address = given->one_address,
                      .startup = (coproto_time)(startup * COPROTO_SECOND),
                      .fixed_port = (uint16_t)given->launch_port,
                      .network = {.loss_percent = given->loss, .lag = given->lag * COPROTO_MILLISECOND}};
    if (!read_limits(given, &relay->limits, error)) {
        return false;
    }
    if (given->launch != NULL || given->connect != NULL) {
        relay->kind = given->launch != NULL ? TARGET_LAUNCH : TARGET_CONNECT;
    } else if (relay->limits.max_players == 0) {
        relay->limits.max_players = COPROTO_DEFAULT_MAX_PLAYERS;
    }
    return true;
}

char *target_options_describe(const target *relay) {
    switch (relay->kind) {
    case TARGET_LAUNCH:
        return secrets_hidden_in_command(relay->command);
    case TARGET_CONNECT:
        return string_printf("%s", relay->endpoint);
    case TARGET_SIMULATED:
        return string_printf("the reference relay, simulated");
    default:
        return string_printf("the reference relay");
    }
}

static void repeat_string(text *command, const char *name, const char *value) {
    if (value != NULL) {
        text_add_shell_word(command, name);
        text_add_shell_word(command, value);
    }
}

void target_options_repeat(const target_options *given, text *command) {
    char *launch = given->launch != NULL ? secrets_hidden_in_command(given->launch) : NULL;
    repeat_string(command, "--launch", launch);
    free(launch);
    repeat_string(command, "--connect", given->connect);
    repeat_string(command, "--profile", given->profile);
    repeat_string(command, "--transport", given->transport);
    if (given->loss != 0 || given->lag != 0) {
        text_printf(command, " --loss %g --lag %u", given->loss, given->lag);
    }
    text_printf(command, "%s%s%s", given->simulate ? " --simulate" : "",
                given->allow_remote ? " --allow-remote" : "", given->one_address ? " --one-address" : "");
    if (given->max_players != 0) {
        text_printf(command, " --max-players %u", given->max_players);
    }
    if (given->launch_port != 0) {
        text_printf(command, " --launch-port %u", given->launch_port);
    }
    if (given->startup_seconds != 0) {
        text_printf(command, " --startup-seconds %g", given->startup_seconds);
    }
    if (given->patience != 1) {
        text_printf(command, " --patience %g", given->patience);
    }
}
