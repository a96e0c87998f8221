#include "link/launch.h"

#include "link/probe.h"
#include "support/clock.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#define SLOW_START (5 * COPROTO_SECOND)

#define PLACEHOLDER "{port}"
#define DEFAULT_STARTUP (30 * COPROTO_SECOND)
/* From a relay's sockets closing to its command's exit. */
#define DYING_TIME (250 * COPROTO_MILLISECOND)
/* The system keeps a closed connection's port for a minute. */
#define PORT_RELEASE_TIME (65 * COPROTO_SECOND)

enum { PORT_TRIES = 5 };

typedef enum { PROCESS_RUNNING, PROCESS_SUCCEEDED, PROCESS_FAILED } process_state;

/* If it has ended and `how` is not NULL, adds "exited with status 3" or the like. */
static process_state process_check(const process_tree *process, text *how) {
    process_end end = process_tree_check(process);
    if (end.has_ended && how != NULL && end.signal != 0) {
        text_printf(how, "was killed by signal %d (%s)", end.signal, signal_name(end.signal));
    } else if (end.has_ended && how != NULL) {
        text_add_exit_status(how, end.status);
    }
    return !end.has_ended                       ? PROCESS_RUNNING
           : end.status == 0 && end.signal == 0 ? PROCESS_SUCCEEDED
                                                : PROCESS_FAILED;
}

/* Windows gives a crash a large status, which is known by its hex digits. */
void text_add_exit_status(text *out, unsigned status) {
    text_printf(out, status > UINT16_MAX ? "exited with status 0x%X" : "exited with status %u", status);
}

static bool start_on_port(launched_relay *launched, const char *pattern, text *error) {
    text command = {0};
    for (const char *found; (found = strstr(pattern, PLACEHOLDER)) != NULL;) {
        text_add(&command, pattern, (size_t)(found - pattern));
        text_printf(&command, "%u", (unsigned)launched->port.number);
        pattern = found + strlen(PLACEHOLDER);
    }
    text_add_string(&command, pattern);
    int status = running_command_start(&launched->command, command.bytes);
    text_free(&command);
    return status == 0 || refuse(error, "cannot start the relay's command: %s", uv_strerror(status));
}

static probe_result probe(const launched_relay *launched) {
    socket_address address = endpoint_local(launched->port.number);
    return probe_relay(&address, launched->transport, launched->own_probe_address);
}

/* A command that succeeds may have left the relay running in the background, so the wait goes on.
 * A port mapping, which is what `one_address` suggests, accepts and closes until the relay is up. */
static bool await_listening(const launched_relay *launched, bool one_address, coproto_time startup) {
    coproto_time began = clock_now();
    bool accepted = false;
    while (link_interrupted() == 0) {
        probe_outcome outcome = probe(launched).outcome;
        accepted |= outcome != PROBE_FAILED;
        if (outcome != PROBE_FAILED && !(outcome == PROBE_CLOSED && one_address)) {
            return true;
        }
        coproto_time waited = clock_now() - began;
        if (waited >= startup || process_check(launched->command.process, NULL) == PROCESS_FAILED) {
            return accepted;
        }
        static atomic_flag has_said = ATOMIC_FLAG_INIT;
        if (waited > SLOW_START && !atomic_flag_test_and_set(&has_said)) {
            fprintf(stderr, "waiting for the relay to listen on 127.0.0.1:%u\n",
                    (unsigned)launched->port.number);
        }
        coproto_time pause = COPROTO_MILLISECOND + waited / 32;
        clock_pause(pause < WAIT_SLICE ? pause : WAIT_SLICE);
    }
    return false;
}

static void explain_failure(const launched_relay *launched, coproto_time startup, text *error) {
    text how = {0};
    if (link_interrupted() != 0) {
        text_add_string(error, "interrupted while the relay was starting");
    } else if (process_check(launched->command.process, &how) != PROCESS_RUNNING) {
        text_printf(error, "the relay's command %s before it listened on 127.0.0.1:%u", how.bytes,
                    (unsigned)launched->port.number);
    } else {
        text_printf(
            error,
            "the relay did not listen on 127.0.0.1:%u within %g s (another port, or ::1 alone, won't do; "
            "--startup-seconds allows longer)",
            (unsigned)launched->port.number, (double)startup / (double)COPROTO_SECOND);
        text_add_string(error, launched->transport == COPROTO_MESSAGES
                                   ? "; with --transport gns, that is a UDP port"
                                   : "");
    }
    text_free(&how);
    text output = {0};
    tail_add_lines(launched->command.output, &output);
    if (output.length > 0) {
        text_printf(error, "; its output:\n%.*s", (int)output.length - 1, output.bytes);
    }
    text_free(&output);
}

/* Whatever listened there would be tested in the relay's place. */
static bool has_no_listener(const launched_relay *launched, text *error) {
    return probe(launched).outcome == PROBE_FAILED ||
           refuse(error, "something already listens on port %u; stop it, or test it with --connect",
                  (unsigned)launched->port.number);
}

static bool await_fixed_port(const launched_relay *launched, text *error) {
    for (coproto_time began = clock_now(); !port_is_reusable(launched->port.number, launched->transport);
         clock_pause(WAIT_SLICE)) {
        coproto_time waited = clock_now() - began;
        if (waited > DYING_TIME && !has_no_listener(launched, error)) {
            return false;
        }
        if (waited > PORT_RELEASE_TIME || link_interrupted() != 0) {
            text_printf(error, "port %u is still in use", (unsigned)launched->port.number);
            return false;
        }
        static atomic_flag has_said = ATOMIC_FLAG_INIT;
        if (waited > SLOW_START && !atomic_flag_test_and_set(&has_said)) {
            fprintf(stderr,
                    "waiting for the system to free port %u; a relay that sets SO_REUSEADDR need not wait\n",
                    (unsigned)launched->port.number);
        }
    }
    /* Windows lets a port be bound beside a listener on all addresses. */
    return has_no_listener(launched, error);
}

static bool take_port(launched_relay *launched, uint16_t fixed_port, text *error) {
    if (fixed_port == 0) {
        launched->port = port_reserve(launched->transport);
        return launched->port.number != 0 || refuse(error, "there is no free port for the relay");
    }
    launched->port = port_reserve_fixed(fixed_port);
    return launched->port.number != 0
               ? await_fixed_port(launched, error)
               : refuse(error, "another run of relaycheck is using port %u", (unsigned)fixed_port);
}

typedef enum { LISTENING, PORT_WAS_TAKEN, GAVE_UP } launch_outcome;

static launch_outcome try_launch(launched_relay *launched, const target *relay, bool last_try, text *error) {
    if (!take_port(launched, relay->fixed_port, error) || !start_on_port(launched, relay->command, error)) {
        return GAVE_UP;
    }
    coproto_time startup = relay->startup > 0 ? relay->startup : DEFAULT_STARTUP;
    if (await_listening(launched, relay->one_address, startup)) {
        running_commands_note_listening();
        return LISTENING;
    }
    if (!last_try && process_check(launched->command.process, NULL) == PROCESS_FAILED &&
        !port_is_free(launched->port.number, launched->transport)) {
        return PORT_WAS_TAKEN;
    }
    explain_failure(launched, startup, error);
    return GAVE_UP;
}

bool launch_start(launched_relay *launched, const target *relay, bool own_probe_address, text *error) {
    if (relay->fixed_port == 0 && strstr(relay->command, PLACEHOLDER) == NULL) {
        text_add_string(error, "the --launch command needs " PLACEHOLDER
                               " where the relay's port goes, or --launch-port if that is fixed");
        return false;
    }
    launched->transport = relay->limits.transport;
    launched->own_probe_address = own_probe_address;
    launch_outcome outcome = PORT_WAS_TAKEN;
    for (int tries = 1; outcome == PORT_WAS_TAKEN; tries++) {
        outcome = try_launch(launched, relay, tries == PORT_TRIES || relay->fixed_port != 0, error);
        if (outcome != LISTENING) {
            launch_stop(launched);
        }
    }
    return outcome == LISTENING;
}

process_end process_await_end(const process_tree *process, coproto_time until) {
    while (!process_tree_check(process).has_ended && clock_now() < until && link_interrupted() == 0) {
        clock_pause(COPROTO_MILLISECOND);
    }
    return process_tree_check(process);
}

bool launch_is_down(const launched_relay *launched, text *how) {
    probe_result result = {.outcome = PROBE_FAILED};
    process_state before = process_check(launched->command.process, NULL);
    if (before != PROCESS_FAILED) {
        result = probe(launched);
    }
    if (result.outcome == PROBE_ANSWERED || result.outcome == PROBE_IGNORED || link_interrupted() != 0) {
        return false;
    }
    process_await_end(launched->command.process, clock_now() + DYING_TIME);
    if (process_check(launched->command.process, NULL) != PROCESS_RUNNING &&
        (result.outcome == PROBE_FAILED || before == PROCESS_RUNNING)) {
        text_add_string(how, "the relay ");
        process_check(launched->command.process, how);
        return true;
    }
    if (result.outcome == PROBE_FAILED) {
        text_printf(how, "the relay takes no connections (%s)", uv_strerror(result.failure));
    }
    return result.outcome == PROBE_FAILED;
}

void launch_stop(launched_relay *launched) {
    running_command_stop(&launched->command, launched->port.number, launched->transport);
    port_release(&launched->port);
}
