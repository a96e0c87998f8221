#include "link/probe.h"

#include "link/addresses.h"
#include "support/clock.h"

#define CONNECT_TIME (3 * COPROTO_SECOND)
#define ANSWER_TIME (500 * COPROTO_MILLISECOND)
#define REFUSAL_TIME (2 * COPROTO_MILLISECOND)
#define LEAVE_TIME (200 * COPROTO_MILLISECOND)

static int await_connection(uv_os_sock_t socket) {
    int failure = socket_await(socket, UV_WRITABLE, clock_now() + CONNECT_TIME) ? socket_take_failure(socket)
                                                                                : UV_ETIMEDOUT;
    return failure == UV_ECONNRESET || failure == UV_EPIPE ? 0 : failure; /* it was accepted before that */
}

static void name_source(uv_os_sock_t socket, probe_result *result) {
    socket_address source;
    socklen_t length = sizeof source;
    if (getsockname(socket, &source.any, &length) == 0) {
        getnameinfo(&source.any, length, result->source, sizeof result->source, NULL, 0, NI_NUMERICHOST);
    }
}

static bool skip_input(uv_os_sock_t socket) {
    char input[4096];
    return socket_receive(socket, input, sizeof input) > 0;
}

static probe_outcome await_answer(uv_os_sock_t socket) {
    if (!socket_await(socket, UV_READABLE, clock_now() + ANSWER_TIME)) {
        return PROBE_IGNORED;
    }
    return skip_input(socket) ? PROBE_ANSWERED : PROBE_CLOSED;
}

/* The relay's own close shows that it has forgotten the probe. */
static void leave(uv_os_sock_t socket) {
    socket_finish(socket);
    coproto_time deadline = clock_now() + LEAVE_TIME;
    while (socket_await(socket, UV_READABLE, deadline) && skip_input(socket)) {
    }
}

static probe_result probe_with_datagram(const socket_address *relay) {
    probe_result result = {.outcome = PROBE_IGNORED};
    uv_os_sock_t socket = endpoint_dial_datagrams(relay, 0);
    ssize_t status = socket_send(socket, "", 0);
    if (status == 0 && socket_await(socket, UV_READABLE, clock_now() + REFUSAL_TIME)) {
        status = socket_receive(socket, &(char){0}, 1);
    }
    if (status < 0) {
        result = (probe_result){.outcome = PROBE_FAILED, .failure = (int)status};
    }
    name_source(socket, &result);
    socket_close(socket);
    return result;
}

probe_result probe_relay(const socket_address *relay, coproto_transport transport, bool own_address) {
    if (transport == COPROTO_MESSAGES) {
        return probe_with_datagram(relay);
    }
    probe_result result = {.outcome = PROBE_FAILED};
    uv_os_sock_t socket =
        endpoint_dial(relay, own_address ? loopback_address_next() : 0, false, &result.failure);
    if (result.failure == 0) {
        result.failure = await_connection(socket);
    }
    if (result.failure == 0) {
        name_source(socket, &result);
        result.outcome = await_answer(socket);
        leave(socket);
    }
    socket_close(socket);
    return result;
}
