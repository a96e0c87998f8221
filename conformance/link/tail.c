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

enum { HALF_BYTES = 16384, KEPT_BYTES = 2 * HALF_BYTES, PIPE_BYTES = 65536 };
enum { FIRST_LINES = 30, LAST_LINES = 40, SHOWN_LINE_LENGTH = 300 };

struct output_tail {
    int pipe, stop_request;
    pthread_t thread;
    pthread_mutex_t lock; /* for reading the pipe, and for the members below */
    bool ended;
    bool has_gap; /* bytes were dropped after the first HALF_BYTES */
    size_t length;
    char bytes[KEPT_BYTES + PIPE_BYTES];
};

/* One read takes all that a pipe holds. Call it with the lock held. */
static void drain(output_tail *tail) {
    ssize_t length = read(tail->pipe, tail->bytes + tail->length, PIPE_BYTES);
    tail->ended = length == 0;
    tail->length += length > 0 ? (size_t)length : 0;
    if (tail->length > KEPT_BYTES) {
        memmove(tail->bytes + HALF_BYTES, tail->bytes + tail->length - HALF_BYTES, HALF_BYTES);
        tail->has_gap = true;
        tail->length = KEPT_BYTES;
    }
}

static bool tail_has_ended(output_tail *tail) {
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
        if (bytes[start - 1] == '\n' && ++lines == LAST_LINES) {
            return start;
        }
    }
    return 0;
}

/* Returns where it stopped. */
static size_t add_lines(text *out, const char *bytes, size_t start, size_t end, unsigned most) {
    for (; start < end && most > 0; most--) {
        const char *line = bytes + start;
        const char *line_end = memchr(line, '\n', end - start);
        size_t length = line_end != NULL ? (size_t)(line_end - line) : end - start;
        text_add_printable(out, line, length, SHOWN_LINE_LENGTH);
        text_add_string(out, "\n");
        start += length + 1;
    }
    return start;
}

/* Call it with the lock held. */
static void add_excerpt(output_tail *tail, text *out) {
    drain(tail);
    size_t shown = add_lines(out, tail->bytes, 0, tail->has_gap ? HALF_BYTES : tail->length, FIRST_LINES);
    size_t earliest = tail->has_gap ? HALF_BYTES : shown;
    size_t last_lines = start_of_last_lines(tail->bytes, tail->length);
    if (tail->has_gap || last_lines > shown) {
        text_add_string(out, "[the middle is left out]\n");
    }
    add_lines(out, tail->bytes, last_lines > earliest ? last_lines : earliest, tail->length, LAST_LINES);
}

void tail_add_lines(output_tail *tail, text *out) {
    pthread_mutex_lock(&tail->lock);
    add_excerpt(tail, out);
    pthread_mutex_unlock(&tail->lock);
}

void tail_take_lines(output_tail *tail, text *out) {
    pthread_mutex_lock(&tail->lock);
    add_excerpt(tail, out);
    tail->length = 0;
    tail->has_gap = false;
    pthread_mutex_unlock(&tail->lock);
}

void tail_stop(output_tail *tail) {
    eventfd_write(tail->stop_request, 1);
    pthread_join(tail->thread, NULL);
    release(tail);
}
