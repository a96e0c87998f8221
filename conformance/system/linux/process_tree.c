#include "system/process_tree.h"

#include "system/linux/supervisor.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

struct process_tree {
    pid_t supervisor;
    int control, requests;
};

int process_tree_start(const char *command, process_streams streams, process_tree **started) {
    process_tree *tree = calloc(1, sizeof *tree);
    if (tree == NULL) {
        return UV_ENOMEM;
    }
    int control[2] = {-1, -1};
    int requests[2] = {-1, -1};
    int status = uv_socketpair(SOCK_STREAM, 0, control, 0, 0);
    status = status != 0 ? status : uv_socketpair(SOCK_STREAM, 0, requests, 0, 0);
    *tree = (process_tree){.control = control[0], .requests = requests[0]};
    if (status == 0) {
        tree->supervisor = supervisor_start(command, streams, control[1], requests[1]);
        status = tree->supervisor < 0 ? uv_translate_sys_error(errno) : 0;
    }
    close(control[1]);
    close(requests[1]);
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

static void ask(const process_tree *tree, char request) {
    if (send(tree->requests, &request, sizeof request, MSG_NOSIGNAL) == sizeof request) {
        while (recv(tree->requests, &request, sizeof request, 0) < 0 && errno == EINTR) {
        }
    }
}

void process_tree_set_paused(process_tree *tree, bool paused) {
    ask(tree, paused ? REQUEST_PAUSE : REQUEST_GO_ON);
}

bool process_tree_stop_attached(process_tree *tree) {
    ask(tree, REQUEST_END_ATTACHED);
    return true;
}

void process_tree_stop(process_tree *tree) {
    close(tree->control);
    close(tree->requests);
    while (tree->supervisor > 0 && waitpid(tree->supervisor, NULL, 0) < 0 && errno == EINTR) {
    }
    free(tree);
}

const char *signal_name(int number) {
    return number > 0 && number < NSIG ? strsignal(number) : NULL;
}
