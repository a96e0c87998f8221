/* A relay that is started from the user's command, and listens on 127.0.0.1. */
#ifndef LINK_LAUNCH_H
#define LINK_LAUNCH_H

#include "link/link.h"
#include "link/ports.h"
#include "link/running_commands.h"

/* Zeroed, there is none. */
typedef struct {
    running_command command;
    reserved_port port;
    coproto_transport transport;
    bool own_probe_address;
} launched_relay;

/* Returns true once the relay listens. On failure, nothing is left running. */
bool launch_start(launched_relay *launched, const target *relay, bool own_probe_address, text *error);
bool launch_is_down(const launched_relay *launched, text *how);
void launch_stop(launched_relay *launched);

/* Waits until `until` on clock_now at most, or for an interrupt. */
process_end process_await_end(const process_tree *process, coproto_time until);
void text_add_exit_status(text *out, unsigned status);

#endif
