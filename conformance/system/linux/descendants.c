#include "system/linux/descendants.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

int descendants_adopt(void) {
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    sigset_t ended;
    sigemptyset(&ended);
    sigaddset(&ended, SIGCHLD);
    return signalfd(-1, &ended, SFD_NONBLOCK | SFD_CLOEXEC);
}

/* Not every kernel lists a process's children, so it asks of each process whether it could be waited for.
 * `opendir` would allocate. */
void descendants_visit_children(void (*visit)(pid_t child, void *user), void *user) {
    int processes = open("/proc", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    _Alignas(struct dirent64) char entries[8192];
    for (ssize_t length; (length = getdents64(processes, entries, sizeof entries)) > 0;) {
        for (ssize_t at = 0; at < length;) {
            const struct dirent64 *entry = (const void *)(entries + at);
            pid_t process = (pid_t)strtol(entry->d_name, NULL, 10);
            siginfo_t state;
            if (process > 0 && waitid(P_PID, (id_t)process, &state, WEXITED | WNOHANG | WNOWAIT) == 0) {
                visit(process, user);
            }
            at += entry->d_reclen;
        }
    }
    close(processes);
}
