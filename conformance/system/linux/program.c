#include "system/program.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

bool program_prepare(void) {
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGPIPE, SIG_IGN);
    /* A file or socket would take the number of a closed descriptor, and get what is printed. The stand-in is
     * opened the wrong way round, so that using it still fails. */
    for (int number = STDIN_FILENO; number <= STDERR_FILENO; number++) {
        if (fcntl(number, F_GETFD) < 0 &&
            open("/dev/null", number == STDIN_FILENO ? O_WRONLY : O_RDONLY) != number) {
            return false;
        }
    }
    return true;
}

void program_catch_interrupts(void (*handler)(int signal), bool fails_calls) {
    struct sigaction action = {.sa_handler = handler, .sa_flags = fails_calls ? 0 : SA_RESTART};
    sigemptyset(&action.sa_mask);
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGHUP, &action, NULL);
}

static _Thread_local sigset_t held_before;

void program_hold_signals(void) {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &held_before);
}

void program_release_signals(void) {
    pthread_sigmask(SIG_SETMASK, &held_before, NULL);
}

unsigned processor_count(void) {
    long count = sysconf(_SC_NPROCESSORS_ONLN);
    return count > 1 ? (unsigned)count : 1;
}

unsigned terminal_columns(FILE *terminal) {
    struct winsize size = {0};
    return ioctl(fileno(terminal), TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

char *shell_quote(const char *word) {
    static const char PLAIN[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./:=+,@%";
    static const char QUOTE[] = "'\\''";
    if (*word != '\0' && word[strspn(word, PLAIN)] == '\0') {
        return strdup(word);
    }
    char *quoted = calloc(strlen(word) + 1, strlen(QUOTE));
    if (quoted != NULL) {
        char *end = stpcpy(quoted, "'");
        for (; *word != '\0'; word++) {
            end = stpcpy(end, *word == '\'' ? QUOTE : (char[]){*word, '\0'});
        }
        *end = '\'';
    }
    return quoted;
}

bool glob_matches(const char *glob, const char *name) {
    return fnmatch(glob, name, FNM_LEADING_DIR) == 0;
}
