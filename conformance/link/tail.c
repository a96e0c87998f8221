#include "link/tail.h"

#include "support/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum { KEPT_BYTES = 8192, PIPE_BYTES = 65536, SHOWN_LINES = 20, SHOWN_LINE_LENGTH = 300 };

struct output_tail {
    int pipe, stop_request;
    pthread_t thread;
    pthread_mutex_t lock; /* for reading the pipe, and for the members below */
    bool ended;
    size_t length;
    char bytes[KEPT_BYTES + PIPE_BYTES];
};

/* One read takes all that a pipe holds. Call it with the lock held. */
static void drain(output_tail *tail) {
    ssize_t length = read(tail->pipe, tail->bytes + tail->length, PIPE_BYTES);
    tail->ended = length == 0;
    tail->length += length > 0 ? (size_t)length : 0;
    if (tail->length > KEPT_BYTES) {
        memmove(tail->bytes, tail->bytes + tail->length - KEPT_BYTES, KEPT_BYTES);
        tail->length = KEPT_BYTES;
    }
}

bool tail_has_ended(output_tail *tail) {
    pthread_mutex_lock(&tail->lock);
    drain(tail);
    bool ended = tail->ended;
    pthread_mutex_unlock(&tail->lock);
    return ended;
}

static void *keep_draining(void *argument) {
    output_tail *tail = argument;
    struct pollfd watched[] = {{.fd = tail->stop_request, .events = POLLIN},
                               {.fd = tail->pipe, .events = POLLIN}};
    while (watched[0].revents == 0 && !tail_has_ended(tail)) {
        poll(watched, COUNT_OF(watched), -1);
    }
    return NULL;
}

static void release(output_tail *tail) {
    close(tail->pipe);
    close(tail->stop_request);
    pthread_mutex_destroy(&tail->lock);
    free(tail);
}

output_tail *tail_start(int *writing_end) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        return NULL;
    }
    output_tail *tail = memory_new(sizeof *tail);
    pthread_mutex_init(&tail->lock, NULL);
    tail->pipe = ends[0];
    fcntl(tail->pipe, F_SETFL, O_NONBLOCK);
    tail->stop_request = eventfd(0, EFD_CLOEXEC);
    int failure = tail->stop_request < 0 ? errno : pthread_create(&tail->thread, NULL, keep_draining, tail);
    if (failure != 0) {
        close(ends[1]);
        release(tail);
        errno = failure;
        return NULL;
    }
    *writing_end = ends[1];
    return tail;
}

static size_t start_of_last_lines(const char *bytes, size_t length) {
    unsigned lines = 0;
    for (size_t start = length > 0 ? length - 1 : 0; start > 0; start--) {
        if (bytes[start - 1] == '\n' && ++lines == SHOWN_LINES) {
            return start;
        }
    }
    return 0;
}

void tail_add_lines(output_tail *tail, text *out) {
    pthread_mutex_lock(&tail->lock);
    drain(tail);
    for (size_t start = start_of_last_lines(tail->bytes, tail->length); start < tail->length;) {
        const char *line = tail->bytes + start;
        const char *end = memchr(line, '\n', tail->length - start);
        size_t length = end != NULL ? (size_t)(end - line) : tail->length - start;
        text_add_printable(out, line, length, SHOWN_LINE_LENGTH);
        text_add_string(out, "\n");
        start += length + 1;
    }
    pthread_mutex_unlock(&tail->lock);
}

void tail_stop(output_tail *tail) {
    eventfd_write(tail->stop_request, 1);
    pthread_join(tail->thread, NULL);
    release(tail);
}
