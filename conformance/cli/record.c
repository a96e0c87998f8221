#include "cli/command_files.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "link/link.h"
#include "record/proxy.h"
#include "system/files.h"

#include <errno.h>
#include <string.h>

static int record(recording_proxy *proxy, const char *listen_name, const socket_address *relay,
                  const char *path, bool force) {
    FILE *capture = force ? fopen(path, "wb") : file_create(path);
    if (capture == NULL) {
        return command_error("%s: %s%s", path, strerror(errno),
                             errno == EEXIST ? "; --force overwrites it" : "");
    }
    if (!endpoint_takes_any_source(relay)) {
        fputs(
            "relaycheck: the relay will see every client at this machine's address, and allows an address 8 "
            "connections in 10 s\n",
            stderr);
    }
    link_catch_interrupts();
    printf("listening on %s\n", listen_name);
    fflush(stdout);
    int failure = proxy_run(proxy, capture);
    if (fclose(capture) != 0 && failure == 0) {
        failure = errno;
    }
    return failure == 0 ? STATUS_HELD
                        : command_error("%s: cannot write the capture: %s", path, strerror(failure));
}

int command_record(int argc, char **argv) {
    const char *listen_name = NULL;
    const char *relay_name = NULL;
    const char *path = NULL;
    bool force = false;
    const option options[] = {
        {"listen", "HOST:PORT", "where the clients connect", .string = &listen_name},
        {"connect", "HOST:PORT", "the relay", .string = &relay_name},
        {"out", "FILE", "the capture to write", .string = &path},
        {"force", NULL, "overwrite that file if it exists", .flag = &force},
    };
    const command_syntax syntax = {
        .usage = "record --listen HOST:PORT --connect HOST:PORT --out FILE",
        .about = "Passes clients through to a relay and records them, until it is interrupted.",
        .examples =
            "  relaycheck record --listen 0.0.0.0:7777 --connect 127.0.0.1:7778 --out evening.jsonl\n",
        .options = options,
        .option_count = COUNT_OF(options),
    };
    int status = STATUS_UNTESTED;
    if (!options_parse(&syntax, argc, argv, NULL, &status)) {
        return status;
    }
    if (listen_name == NULL || relay_name == NULL || path == NULL) {
        return command_error("record needs --listen, --connect and --out");
    }
    socket_address own = {0};
    socket_address relay = {0};
    text error = {0};
    recording_proxy *proxy = NULL;
    int failure = 0;
    command_files files = {0};
    command_files_add(&files, FILE_RECORDING, "--out", path);
    if (!command_files_prepare(&files, &error) || !endpoint_resolve(listen_name, &own, &error) ||
        !endpoint_resolve(relay_name, &relay, &error)) {
        status = command_error("%s", text_string(&error));
    } else if (endpoint_reaches(&relay, &own)) {
        status = command_error("--connect %s leads back to --listen %s; the relay needs a port of its own",
                               relay_name, listen_name);
    } else if ((failure = proxy_listen(&own, &relay, &proxy)) != 0) {
        status = command_error("cannot listen on %s: %s", listen_name, uv_strerror(failure));
    } else {
        status = record(proxy, listen_name, &relay, path, force);
        proxy_free(proxy);
    }
    text_free(&error);
    return status;
}
