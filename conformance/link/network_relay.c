#include "link/network_relay.h"

#include "link/probe.h"
#include "support/clock.h"

#include <string.h>

/* A relay that was started just before this program may not listen yet. */
#define REFUSAL_TIME (2 * COPROTO_SECOND)
#define RETRY_INTERVAL (20 * COPROTO_MILLISECOND)

static bool start_reference(network_relay *self, const target *relay, uv_loop_t *loop, text *error) {
    text cause = {0};
    self->reference = server_start(loop, &self->address, &relay->limits, &cause);
    if (self->reference != NULL) {
        self->address = endpoint_local(self->reference->port);
    } else {
        text_printf(error, "cannot start the reference relay: %s", text_string(&cause));
    }
    text_free(&cause);
    return self->reference != NULL;
}

static bool start_launched(network_relay *self, const target *relay, text *error) {
    bool started = launch_start(&self->launched, relay, self->has_addresses, error);
    self->address = endpoint_local(self->launched.port.number);
    self->may_pause = started && !relay->never_pause;
    return started;
}

static probe_result probe_patiently(const network_relay *self) {
    coproto_time deadline = clock_now() + REFUSAL_TIME;
    for (;;) {
        probe_result result = probe_relay(&self->address, self->transport, self->has_addresses);
        if (result.failure != UV_ECONNREFUSED || clock_now() >= deadline || link_interrupted() != 0) {
            return result;
        }
        clock_pause(RETRY_INTERVAL);
    }
}

static bool find_running(network_relay *self, const target *relay, text *error) {
    if (!relay->allow_remote && !endpoint_is_loopback(&self->address)) {
        text_printf(error,
                    "%s is not a loopback address, and the suite floods the relay that it tests; "
                    "if that relay is yours, add --allow-remote",
                    relay->endpoint);
        return false;
    }
    probe_result result = probe_patiently(self);
    if (result.outcome == PROBE_FAILED) {
        text_printf(error, "cannot connect to %s: %s", relay->endpoint,
                    link_interrupted() != 0 ? "interrupted" : uv_strerror(result.failure));
        return false;
    }
    if (!self->has_addresses) {
        memcpy(self->system_address, result.source, sizeof self->system_address);
    }
    return true;
}

bool network_relay_start(network_relay *self, const target *relay, uv_loop_t *loop, text *error) {
    *self = (network_relay){
        .address = endpoint_local(0), .transport = relay->limits.transport, .system_address = "127.0.0.1"};
    if (relay->kind == TARGET_CONNECT && !endpoint_resolve(relay->endpoint, &self->address, error)) {
        return false;
    }
    self->has_addresses = !relay->one_address && endpoint_takes_any_source(&self->address);
    switch (relay->kind) {
    case TARGET_CONNECT:
        return find_running(self, relay, error);
    case TARGET_LAUNCH:
        return start_launched(self, relay, error);
    default:
        return start_reference(self, relay, loop, error);
    }
}

bool network_relay_is_down(const network_relay *self, text *how) {
    if (self->reference != NULL) {
        return false;
    }
    if (self->launched.command.process != NULL) {
        return launch_is_down(&self->launched, how);
    }
    probe_result result = probe_relay(&self->address, self->transport, self->has_addresses);
    if (result.outcome != PROBE_FAILED || link_interrupted() != 0) {
        return false;
    }
    text_printf(how, "the relay takes no connections (%s)", uv_strerror(result.failure));
    return true;
}

void network_relay_set_paused(network_relay *self, bool paused) {
    if (self->may_pause && self->is_paused != paused) {
        self->is_paused = paused;
        process_tree_set_paused(self->launched.command.process, paused);
    }
}

void network_relay_stop(network_relay *self) {
    if (self->reference != NULL) {
        self->reference->stop(self->reference);
    }
    launch_stop(&self->launched);
}
