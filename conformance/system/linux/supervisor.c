/* The supervisor is a fork of a program with threads, so it allocates nothing and takes no lock. It signals
 * only its own children and the groups that they lead, whose ids cannot pass to a stranger until it reaps
 * them. */
#include "system/linux/supervisor.h"

#include "system/linux/descendants.h"
#include "system/program.h"

#include <coproto/limits.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define GRACE_TIME COPROTO_SECOND
/* A process of another user cannot be killed. */
#define GIVE_UP_TIME (6 * COPROTO_SECOND)

enum { CONTROL = 3, REQUESTS = 4, MOST_PAUSE_MILLISECONDS = 50, SEARCH_MILLISECONDS = 10, CANNOT_RUN = 127 };
enum { MOST_ASKED = 256 };

typedef struct {
    pid_t shell; /* 0 once it is reaped */
    int child_ended;
    pid_t asked[MOST_ASKED]; /* the processes and groups that have had SIGTERM */
    size_t asked_count;
    bool spares_detached, is_forcing, has_found; /* of the search that is going on */
} supervisor;

/* In a new process group, with none of this program's signal settings. Returns 0 on failure. */
static pid_t start_shell(const char *command) {
    sigset_t all, none;
    sigfillset(&all);
    sigemptyset(&none);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
    char *arguments[] = {"/bin/sh", "-c", (char *)command, NULL};
    pid_t shell = 0;
    int failure = posix_spawn(&shell, arguments[0], NULL, &attributes, arguments, environ);
    posix_spawnattr_destroy(&attributes);
    return failure == 0 ? shell : 0;
}

/* Returns whether any descendant is left. */
static bool reap(supervisor *self) {
    for (char notices[1024]; read(self->child_ended, notices, sizeof notices) > 0;) {
    }
    int status = 0;
    pid_t ended;
    while ((ended = waitpid(-1, &status, WNOHANG)) > 0) {
        if (ended == self->shell) {
            self->shell = 0;
            send(CONTROL, &status, sizeof status, MSG_NOSIGNAL);
        }
    }
    return ended == 0;
}

static void signal_with_group(pid_t child, int number) {
    kill(getpgid(child) == child ? -child : child, number);
}

/* Only once, since many programs take a second SIGTERM as the order to skip their cleaning up. */
static void ask_to_end(pid_t child, supervisor *self) {
    pid_t group = getpgid(child);
    for (size_t i = 0; i < self->asked_count; i++) {
        if (self->asked[i] == child || self->asked[i] == group) {
            return;
        }
    }
    if (self->asked_count < MOST_ASKED) {
        self->asked[self->asked_count++] = child;
    }
    signal_with_group(child, SIGTERM);
}

static bool is_detached(pid_t child) {
    return getsid(child) != getsid(0);
}

static void end_child(pid_t child, void *user) {
    supervisor *self = user;
    if (self->spares_detached && is_detached(child)) {
        return;
    }
    self->has_found = true;
    if (self->is_forcing) {
        signal_with_group(child, SIGKILL);
    } else {
        ask_to_end(child, self);
    }
}

/* As each process ends, its children become the supervisor's. Most commands end before the first search. */
static void end_descendants(supervisor *self, bool spares_detached) {
    self->spares_detached = spares_detached;
    if (self->shell != 0) {
        ask_to_end(self->shell, self);
    }
    uint64_t began = uv_hrtime();
    coproto_time searched = 0;
    self->has_found = true;
    for (coproto_time waited;
         self->has_found && reap(self) && (waited = (coproto_time)(uv_hrtime() - began)) < GIVE_UP_TIME;) {
        if (waited - searched >= SEARCH_MILLISECONDS * COPROTO_MILLISECOND) {
            self->is_forcing = waited >= GRACE_TIME;
            self->has_found = !spares_detached;
            descendants_visit_children(end_child, self);
            searched = waited;
        }
        poll(&(struct pollfd){.fd = self->child_ended, .events = POLLIN}, 1, SEARCH_MILLISECONDS);
    }
}

static bool has_stopped(pid_t child) {
    siginfo_t state = {0};
    return waitid(P_PID, (id_t)child, &state, WSTOPPED | WEXITED | WNOHANG | WNOWAIT) != 0 ||
           state.si_pid != 0;
}

/* What has detached itself from a command that still runs is a service, which other relays may use. */
static void pause_child(pid_t child, void *user) {
    const supervisor *self = user;
    if (self->shell != 0 && is_detached(child)) {
        return;
    }
    signal_with_group(child, SIGSTOP);
    for (int waited = 0; waited < MOST_PAUSE_MILLISECONDS && !has_stopped(child); waited++) {
        poll(NULL, 0, 1);
    }
}

static void continue_child(pid_t child, void *user) {
    (void)user;
    signal_with_group(child, SIGCONT);
}

/* Returns whether the command is now paused. If nobody is left to ask, it is not. */
static bool answer_request(supervisor *self) {
    char request = REQUEST_GO_ON;
    recv(REQUESTS, &request, sizeof request, 0);
    descendants_visit_children(request == REQUEST_PAUSE ? pause_child : continue_child, self);
    if (request == REQUEST_END_ATTACHED) {
        end_descendants(self, true);
    }
    send(REQUESTS, &request, sizeof request, MSG_NOSIGNAL);
    return request == REQUEST_PAUSE;
}

static void keep_only(process_streams streams, int control, int requests) {
    int input = streams.input >= 0 ? streams.input : open("/dev/null", O_RDWR);
    int kept[] = {input, streams.output, streams.errors, [CONTROL] = control, [REQUESTS] = requests};
    /* One may have the number that another gets. */
    for (int number = 0; number <= REQUESTS; number++) {
        kept[number] = kept[number] < number ? fcntl(kept[number], F_DUPFD, REQUESTS + 1) : kept[number];
    }
    for (int number = 0; number <= REQUESTS; number++) {
        dup2(kept[number], number);
        fcntl(number, F_SETFD, number >= CONTROL ? FD_CLOEXEC : 0);
    }
    closefrom(REQUESTS + 1);
}

/* So that the relay has none to write to. A new session would do that too, but Linux may share the processors
 * out by session, and all of the runner's threads together would then get no more than any one relay. */
static void leave_terminal(void) {
    int terminal = open("/dev/tty", O_RDWR);
    if (terminal >= 0) {
        ioctl(terminal, TIOCNOTTY);
        close(terminal);
    }
}

static _Noreturn void supervise(const char *command, process_streams streams, int control, int requests) {
    keep_only(streams, control, requests);
    /* What kills this program's group must leave the supervisor to clean up. */
    setpgid(0, 0);
    leave_terminal();
    supervisor self = {.child_ended = descendants_adopt()};
    self.shell = self.child_ended >= 0 ? start_shell(command) : 0;
    /* The command's streams are to end when it closes them. */
    for (int number = STDIN_FILENO; number <= STDERR_FILENO; number++) {
        close(number);
    }
    if (self.shell == 0) {
        send(CONTROL, &(int){W_EXITCODE(CANNOT_RUN, 0)}, sizeof(int), MSG_NOSIGNAL);
    }
    struct pollfd watched[] = {{.fd = CONTROL, .events = POLLIN},
                               {.fd = REQUESTS, .events = POLLIN},
                               {.fd = self.child_ended, .events = POLLIN}};
    bool is_paused = false;
    while (watched[0].revents == 0) {
        poll(watched, sizeof watched / sizeof *watched, -1);
        reap(&self);
        is_paused = watched[0].revents == 0 && watched[1].revents != 0 ? answer_request(&self) : is_paused;
    }
    if (is_paused) {
        descendants_visit_children(continue_child, NULL);
    }
    end_descendants(&self, false);
    _exit(0);
}

pid_t supervisor_start(const char *command, process_streams streams, int control, int requests) {
    signal(SIGCHLD, SIG_DFL);
    program_hold_signals();
    pid_t started = fork();
    if (started == 0) {
        supervise(command, streams, control, requests);
    }
    program_release_signals();
    return started;
}
