#include "link/process.h"

#include "link/clock.h"
#include "support/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define GRACE_TIME COPROTO_SECOND
#define CHECK_INTERVAL COPROTO_MILLISECOND

/* The lifeline is a pipe to the watchdog. The command's shell writes its group there before it runs
 * anything. After that only this program holds the pipe, which so ends when this program does. */
#define WATCHDOG_SCRIPT "read group || exit; read rest; kill -TERM -$group && sleep 1 && kill -KILL -$group"
#define COMMAND_SCRIPT "echo $$ >&3 && exec /bin/sh -c \"$1\" 3>&-"

enum { NO_DESCRIPTOR = -1, PASSED_DESCRIPTORS = 4 };

struct relay_process {
    pid_t leader; /* unreaped until the end, so that its id cannot come to mean another group */
    pid_t watchdog;
    int lifeline;
    output_tail *output;
};

/* A new process group, and none of this program's signal settings. */
static void init_attributes(posix_spawnattr_t *attributes) {
    sigset_t all, none;
    sigfillset(&all);
    sigemptyset(&none);
    memory_require(posix_spawnattr_init(attributes) == 0);
    posix_spawnattr_setsigdefault(attributes, &all);
    posix_spawnattr_setsigmask(attributes, &none);
    posix_spawnattr_setflags(attributes,
                             POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
}

/* The shell's first descriptors are copies of `passed`, or /dev/null. Returns 0 or an errno. */
static int spawn_shell(pid_t *child, const char *script, const char *argument,
                       const int passed[PASSED_DESCRIPTORS]) {
    posix_spawn_file_actions_t actions;
    memory_require(posix_spawn_file_actions_init(&actions) == 0);
    for (int i = 0; i < PASSED_DESCRIPTORS; i++) {
        memory_require((passed[i] == NO_DESCRIPTOR
                            ? posix_spawn_file_actions_addopen(&actions, i, "/dev/null", O_RDWR, 0)
                            : posix_spawn_file_actions_adddup2(&actions, passed[i], i)) == 0);
    }
    posix_spawnattr_t attributes;
    init_attributes(&attributes);
    char *arguments[] = {"sh", "-c", (char *)script, "sh", (char *)argument, NULL};
    int failure = posix_spawn(child, "/bin/sh", &actions, &attributes, arguments, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

static int start_watchdog(relay_process *process) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        return errno;
    }
    process->lifeline = ends[1];
    int failure = spawn_shell(&process->watchdog, WATCHDOG_SCRIPT, NULL,
                              (int[]){ends[0], NO_DESCRIPTOR, NO_DESCRIPTOR, NO_DESCRIPTOR});
    close(ends[0]);
    return failure;
}

static int start_command(relay_process *process, const char *command) {
    int output;
    process->output = tail_start(&output);
    if (process->output == NULL) {
        return errno;
    }
    int failure = spawn_shell(&process->leader, COMMAND_SCRIPT, command,
                              (int[]){NO_DESCRIPTOR, output, output, process->lifeline});
    close(output);
    return failure;
}

relay_process *process_start(const char *command) {
    /* The command's orphans become this program's to reap; a container may have nobody else to do it. */
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    signal(SIGCHLD, SIG_DFL);
    relay_process *process = memory_new(sizeof *process);
    process->lifeline = NO_DESCRIPTOR;
    int failure = start_watchdog(process);
    if (failure == 0) {
        failure = start_command(process, command);
    }
    if (failure != 0) {
        process_stop(process);
        errno = failure;
        return NULL;
    }
    return process;
}

process_state process_check(const relay_process *process, text *how) {
    siginfo_t end = {0};
    if (waitid(P_PID, (id_t)process->leader, &end, WEXITED | WNOHANG | WNOWAIT) != 0 || end.si_pid == 0) {
        return PROCESS_RUNNING;
    }
    if (how != NULL && end.si_code == CLD_EXITED) {
        text_printf(how, "exited with status %d", end.si_status);
    } else if (how != NULL) {
        text_printf(how, "was killed by signal %d (%s)", end.si_status, strsignal(end.si_status));
    }
    return end.si_status == 0 ? PROCESS_SUCCEEDED : PROCESS_FAILED;
}

output_tail *process_output(const relay_process *process) {
    return process->output;
}

/* The end of the output shows that the command's children are gone too. */
static void await_exit(const relay_process *process) {
    coproto_time deadline = clock_now() + GRACE_TIME;
    while ((process_check(process, NULL) == PROCESS_RUNNING || !tail_has_ended(process->output)) &&
           clock_now() < deadline) {
        clock_pause(CHECK_INTERVAL);
    }
}

/* Bounded, since a process of another user cannot be killed. */
static void reap_group(pid_t group) {
    coproto_time deadline = clock_now() + 5 * GRACE_TIME;
    for (pid_t reaped; (reaped = waitpid(-group, NULL, WNOHANG)) >= 0 && clock_now() < deadline;) {
        if (reaped == 0) {
            clock_pause(CHECK_INTERVAL);
        }
    }
}

void process_stop(relay_process *process) {
    if (process->leader > 0) {
        kill(-process->leader, SIGTERM);
        await_exit(process);
        kill(-process->leader, SIGKILL);
        reap_group(process->leader);
    }
    if (process->watchdog > 0) {
        kill(process->watchdog, SIGKILL);
        waitpid(process->watchdog, NULL, 0);
    }
    if (process->output != NULL) {
        tail_stop(process->output);
    }
    close(process->lifeline);
    free(process);
}
