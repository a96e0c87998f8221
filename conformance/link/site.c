#include "link/site.h"

#include "link/clock.h"
#include "link/probe.h"

#include <errno.h>
#include <string.h>

/* A relay that was started just before this program may not listen yet. */
#define REFUSAL_TIME (2 * COPROTO_SECOND)
#define RETRY_INTERVAL (20 * COPROTO_MILLISECOND)

static bool start_reference(relay_site *site, const target *relay, uv_loop_t *loop, text *error) {
    int status = server_start(loop, &site->address.any, &relay->limits, &site->reference);
    if (status != 0) {
        text_printf(error, "cannot start the reference relay: %s", uv_strerror(status));
        return false;
    }
    site->address = endpoint_local(server_port(site->reference));
    return true;
}

static bool start_launched(relay_site *site, const target *relay, text *error) {
    bool started = launch_start(&site->launched, relay, site->has_addresses, error);
    site->address = endpoint_local(site->launched.port);
    return started;
}

static probe_result probe_patiently(const relay_site *site) {
    coproto_time deadline = clock_now() + REFUSAL_TIME;
    for (;;) {
        probe_result result = probe_relay(&site->address, site->has_addresses);
        if (result.failure != ECONNREFUSED || clock_now() >= deadline || link_interrupted() != 0) {
            return result;
        }
        clock_pause(RETRY_INTERVAL);
    }
}

static bool find_running(relay_site *site, const target *relay, text *error) {
    if (!relay->allow_remote && !endpoint_is_loopback(&site->address)) {
        text_printf(error,
                    "%s is not a loopback address, and the suite floods the relay that it tests; "
                    "if that relay is yours, add --allow-remote",
                    relay->endpoint);
        return false;
    }
    probe_result result = probe_patiently(site);
    if (result.outcome == PROBE_FAILED) {
        text_printf(error, "cannot connect to %s: %s", relay->endpoint,
                    link_interrupted() != 0 ? "interrupted" : strerror(result.failure));
        return false;
    }
    if (!site->has_addresses) {
        memcpy(site->system_address, result.source, sizeof site->system_address);
    }
    return true;
}

bool site_start(relay_site *site, const target *relay, uv_loop_t *loop, text *error) {
    *site = (relay_site){.address = endpoint_local(0), .system_address = "127.0.0.1"};
    if (relay->kind == TARGET_CONNECT && !endpoint_resolve(relay->endpoint, &site->address, error)) {
        return false;
    }
    site->has_addresses = !relay->one_address && endpoint_takes_any_source(&site->address);
    switch (relay->kind) {
    case TARGET_CONNECT:
        return find_running(site, relay, error);
    case TARGET_LAUNCH:
        return start_launched(site, relay, error);
    default:
        return start_reference(site, relay, loop, error);
    }
}

bool site_is_down(const relay_site *site, text *how) {
    if (site->reference != NULL) {
        return false;
    }
    if (site->launched.process != NULL) {
        return launch_is_down(&site->launched, how);
    }
    probe_result result = probe_relay(&site->address, site->has_addresses);
    if (result.outcome != PROBE_FAILED || link_interrupted() != 0) {
        return false;
    }
    text_printf(how, "the relay takes no connections (%s)", strerror(result.failure));
    return true;
}

void site_add_output(const relay_site *site, text *out) {
    if (site->launched.process != NULL) {
        tail_add_lines(process_output(site->launched.process), out);
    }
}

void site_stop(relay_site *site) {
    if (site->reference != NULL) {
        server_stop(site->reference);
    }
    launch_stop(&site->launched);
}
