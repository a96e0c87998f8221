#include "link/process.h"

#include "link/supervisor.h"
#include "support/memory.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

struct relay_process {
    pid_t supervisor;
    int control, pausing;
    output_tail *output;
};

relay_process *process_start(const char *command) {
    int ends[2];
    int pausing_ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        return NULL;
    }
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pausing_ends) != 0) {
        close(ends[0]);
        close(ends[1]);
        return NULL;
    }
    relay_process *process = memory_new(sizeof *process);
    int output = -1;
    process->control = ends[0];
    process->pausing = pausing_ends[0];
    process->output = tail_start(&output);
    process->supervisor =
        process->output != NULL ? supervisor_start(command, output, ends[1], pausing_ends[1]) : -1;
    int failure = errno;
    close(output);
    close(ends[1]);
    close(pausing_ends[1]);
    if (process->supervisor < 0) {
        process_stop(process);
        errno = failure;
        return NULL;
    }
    return process;
}

process_state process_check(const relay_process *process, text *how) {
    int status = 0;
    if (recv(process->control, &status, sizeof status, MSG_PEEK | MSG_DONTWAIT) != sizeof status) {
        return PROCESS_RUNNING;
    }
    if (how != NULL && WIFEXITED(status)) {
        text_printf(how, "exited with status %d", WEXITSTATUS(status));
    } else if (how != NULL) {
        text_printf(how, "was killed by signal %d (%s)", WTERMSIG(status), strsignal(WTERMSIG(status)));
    }
    return status == 0 ? PROCESS_SUCCEEDED : PROCESS_FAILED;
}

void process_set_paused(const relay_process *process, bool paused) {
    if (send(process->pausing, &paused, sizeof paused, MSG_NOSIGNAL) == sizeof paused) {
        while (recv(process->pausing, &paused, sizeof paused, 0) < 0 && errno == EINTR) {
        }
    }
}

output_tail *process_output(const relay_process *process) {
    return process->output;
}

void process_stop(relay_process *process) {
    close(process->control);
    close(process->pausing);
    while (process->supervisor > 0 && waitpid(process->supervisor, NULL, 0) < 0 && errno == EINTR) {
    }
    if (process->output != NULL) {
        tail_stop(process->output);
    }
    free(process);
}
