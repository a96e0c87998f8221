#include "system/process_tree.h"

#include "system/linux/supervisor.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

struct process_tree {
    pid_t supervisor;
    int control, pausing;
};

int process_tree_start(const char *command, process_streams streams, process_tree **started) {
    process_tree *tree = calloc(1, sizeof *tree);
    if (tree == NULL) {
        return UV_ENOMEM;
    }
    int control[2] = {-1, -1};
    int pausing[2] = {-1, -1};
    int status = uv_socketpair(SOCK_STREAM, 0, control, 0, 0);
    status = status != 0 ? status : uv_socketpair(SOCK_STREAM, 0, pausing, 0, 0);
    *tree = (process_tree){.control = control[0], .pausing = pausing[0]};
    if (status == 0) {
        tree->supervisor = supervisor_start(command, streams, control[1], pausing[1]);
        status = tree->supervisor < 0 ? uv_translate_sys_error(errno) : 0;
    }
    close(control[1]);
    close(pausing[1]);
    if (status != 0) {
        process_tree_stop(tree);
        return status;
    }
    *started = tree;
    return 0;
}

process_end process_tree_check(const process_tree *tree) {
    int status = 0;
    bool has_ended = recv(tree->control, &status, sizeof status, MSG_PEEK | MSG_DONTWAIT) == sizeof status;
    return (process_end){has_ended, WIFEXITED(status) ? (unsigned)WEXITSTATUS(status) : 0,
                         WIFSIGNALED(status) ? WTERMSIG(status) : 0};
}

void process_tree_set_paused(process_tree *tree, bool paused) {
    if (send(tree->pausing, &paused, sizeof paused, MSG_NOSIGNAL) == sizeof paused) {
        while (recv(tree->pausing, &paused, sizeof paused, 0) < 0 && errno == EINTR) {
        }
    }
}

void process_tree_stop(process_tree *tree) {
    close(tree->control);
    close(tree->pausing);
    while (tree->supervisor > 0 && waitpid(tree->supervisor, NULL, 0) < 0 && errno == EINTR) {
    }
    free(tree);
}

const char *signal_name(int number) {
    return number > 0 && number < NSIG ? strsignal(number) : NULL;
}
