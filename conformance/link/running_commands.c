#include "link/running_commands.h"

#include "link/probe.h"
#include "support/clock.h"
#include "support/memory.h"
#include "system/files.h"

/* A service may hold the relay's socket for it, and close that a moment after the relay has ended. */
#define RELEASE_TIME (250 * COPROTO_MILLISECOND)

static uv_mutex_t lock;
static size_t running;
static bool has_listened; /* since none last ran */
static LIST(running_command) spared;

static void make_lock(void) {
    memory_require(uv_mutex_init(&lock) == 0);
}

static void end_all_of(running_command command) {
    if (command.process != NULL) {
        process_tree_stop(command.process);
    }
    tail_stop(command.output);
}

int running_command_start(running_command *started, const char *command) {
    static uv_once_t once = UV_ONCE_INIT;
    uv_once(&once, make_lock);
    uv_file output = -1;
    int status = tail_start(&started->output, &output);
    if (status != 0) {
        return status;
    }
    uv_mutex_lock(&lock);
    running++;
    started->is_among_first = !has_listened;
    uv_mutex_unlock(&lock);
    status = process_tree_start(command, (process_streams){-1, output, output}, &started->process);
    descriptor_close(output);
    return status;
}

void running_commands_note_listening(void) {
    uv_mutex_lock(&lock);
    has_listened = true;
    uv_mutex_unlock(&lock);
}

static bool ends_leaving_services(process_tree *process, uint16_t port, coproto_transport transport) {
    if (!process_tree_stop_attached(process)) {
        return false;
    }
    socket_address relay = endpoint_local(port);
    for (coproto_time began = clock_now(); probe_relay(&relay, transport, false).outcome != PROBE_FAILED;
         clock_pause(COPROTO_MILLISECOND)) {
        if (clock_now() - began > RELEASE_TIME) {
            return false;
        }
    }
    return true;
}

void running_command_stop(running_command *stopped, uint16_t port, coproto_transport transport) {
    if (stopped->output == NULL) {
        return;
    }
    /* No command starts while a service that it would use is being ended: the last one ends under the lock.
     */
    uv_mutex_lock(&lock);
    bool is_kept = running == 1;
    if (!is_kept) {
        uv_mutex_unlock(&lock);
        is_kept = stopped->is_among_first && stopped->process != NULL &&
                  ends_leaving_services(stopped->process, port, transport);
        if (!is_kept) {
            end_all_of(*stopped);
        }
        uv_mutex_lock(&lock);
    }
    if (is_kept) {
        LIST_ADD(spared, *stopped);
    }
    if (--running == 0) {
        while (spared.count > 0) {
            end_all_of(spared.items[--spared.count]);
        }
        has_listened = false;
    }
    uv_mutex_unlock(&lock);
    *stopped = (running_command){0};
}
