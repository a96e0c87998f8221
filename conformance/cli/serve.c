#include "cli/commands.h"
#include "cli/options.h"
#include "cli/profile_option.h"
#include "cli/transport_option.h"
#include "serve/server.h"

#include <coproto/relay.h>
#include <signal.h>
#include <stdio.h>

enum { NO_PORT = UINT16_MAX + 1 };

static const int STOP_SIGNALS[] = {SIGTERM, SIGINT};

static void on_stop_signal(uv_signal_t *watcher, int number) {
    (void)number;
    uv_stop(watcher->loop);
}

/* Returns after a stop signal, or with what kept it from listening in `cause`. */
static void serve(uv_loop_t *loop, const socket_address *address, const char *host,
                  const coproto_limits *limits, text *cause) {
    uv_signal_t watchers[COUNT_OF(STOP_SIGNALS)];
    for (size_t i = 0; i < COUNT_OF(watchers); i++) {
        uv_signal_init(loop, &watchers[i]);
        uv_signal_start(&watchers[i], on_stop_signal, STOP_SIGNALS[i]);
    }
    relay_server *server = server_start(loop, address, limits, cause);
    if (server != NULL) {
        printf(address->any.sa_family == AF_INET6 ? "listening on [%s]:%u\n" : "listening on %s:%u\n", host,
               (unsigned)server->port);
        fflush(stdout);
        uv_run(loop, UV_RUN_DEFAULT);
        server->stop(server);
    }
    for (size_t i = 0; i < COUNT_OF(watchers); i++) {
        uv_close((uv_handle_t *)&watchers[i], NULL);
    }
    uv_run(loop, UV_RUN_DEFAULT);
}

static int serve_at(const char *host, int port, const coproto_limits *limits) {
    socket_address address;
    if (uv_ip4_addr(host, port, &address.v4) != 0 && uv_ip6_addr(host, port, &address.v6) != 0) {
        return command_error("--host takes an IPv4 or IPv6 address, not '%s'", host);
    }
    uv_loop_t loop;
    text cause = {0};
    int error = uv_loop_init(&loop);
    if (error == 0) {
        serve(&loop, &address, host, limits, &cause);
        uv_loop_close(&loop);
    } else {
        text_add_string(&cause, uv_strerror(error));
    }
    int status = cause.length > 0 ? command_error("cannot listen on %s, port %d: %s", host, port, cause.bytes)
                                  : STATUS_HELD;
    text_free(&cause);
    return status;
}

int command_serve(int argc, char **argv) {
    uint32_t port = NO_PORT;
    const char *host = "127.0.0.1";
    const char *profile = NULL, *transport = NULL;
    uint32_t max_players = 0;
    const option options[] = {
        {"port", "N", "the port to listen on; 0 picks a free one", .whole = &port, .most = UINT16_MAX},
        {"host", "ADDRESS", "the address to listen on (default 127.0.0.1)", .string = &host},
        {"max-players", "N", "how many clients may be active (default 16)", .whole = &max_players, .least = 1,
         .most = 10000},
        TRANSPORT_OPTION_ROW(transport),
        PROFILE_OPTION_ROW(profile),
    };
    const command_syntax syntax = {
        .usage = "serve --port N [OPTION...]",
        .about = "Runs the reference relay until it gets SIGTERM or SIGINT.",
        .examples = "  relaycheck serve --port 7777\n"
                    "  relaycheck serve --port 0 --max-players 100\n",
        .options = options,
        .option_count = COUNT_OF(options),
    };
    int status;
    if (!options_parse(&syntax, argc, argv, NULL, &status)) {
        return status;
    }
    if (port == NO_PORT) {
        return command_error("serve needs --port N; see 'relaycheck serve --help'");
    }
    coproto_limits limits;
    if (!profile_option_read(profile, &limits) || !transport_option_read(transport, &limits)) {
        return STATUS_UNTESTED;
    }
    limits.max_players = max_players != 0 ? max_players : limits.max_players;
    return serve_at(host, (int)port, &limits);
}
