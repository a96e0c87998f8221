#include "link/tail.h"

#include "support/memory.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <uv.h>

enum { HALF_BYTES = 16384, KEPT_BYTES = 2 * HALF_BYTES, PIPE_BYTES = 65536 };
enum { FIRST_LINES = 30, LAST_LINES = 40, SHOWN_LINE_LENGTH = 300 };

struct output_tail {
    uv_loop_t loop;
    uv_pipe_t pipe;
    uv_async_t wake;
    uv_thread_t thread;
    atomic_bool is_wanted;
    uv_sem_t handed_over, handed_back; /* between the two, the members below are not the thread's */
    bool is_stopped;
    bool has_gap; /* bytes were dropped after the first HALF_BYTES */
    size_t length;
    char bytes[KEPT_BYTES + PIPE_BYTES];
};

static void lend_room(uv_handle_t *pipe, size_t suggested, uv_buf_t *room) {
    (void)suggested;
    output_tail *tail = pipe->loop->data;
    *room = uv_buf_init(tail->bytes + tail->length, PIPE_BYTES);
}

static void on_bytes(uv_stream_t *pipe, ssize_t length, const uv_buf_t *room) {
    (void)room;
    output_tail *tail = pipe->loop->data;
    tail->length += length > 0 ? (size_t)length : 0;
    if (tail->length > KEPT_BYTES) {
        memmove(tail->bytes + HALF_BYTES, tail->bytes + tail->length - HALF_BYTES, HALF_BYTES);
        tail->has_gap = true;
        tail->length = KEPT_BYTES;
    }
}

static void keep_draining(void *argument) {
    output_tail *tail = argument;
    while (!tail->is_stopped) {
        uv_run(&tail->loop, UV_RUN_ONCE);
        if (atomic_exchange(&tail->is_wanted, false)) {
            uv_run(&tail->loop, UV_RUN_NOWAIT);
            uv_sem_post(&tail->handed_over);
            uv_sem_wait(&tail->handed_back);
        }
    }
}

/* Returns once all that was written before the call has been read. */
static void take_over(output_tail *tail) {
    atomic_store(&tail->is_wanted, true);
    uv_async_send(&tail->wake);
    uv_sem_wait(&tail->handed_over);
}

static void release(output_tail *tail) {
    uv_close((uv_handle_t *)&tail->pipe, NULL);
    uv_close((uv_handle_t *)&tail->wake, NULL);
    uv_run(&tail->loop, UV_RUN_DEFAULT);
    uv_loop_close(&tail->loop);
    uv_sem_destroy(&tail->handed_over);
    uv_sem_destroy(&tail->handed_back);
    free(tail);
}

int tail_start(output_tail **started, int *writing_end) {
    output_tail *tail = memory_new(sizeof *tail);
    int status = uv_loop_init(&tail->loop);
    if (status != 0) {
        free(tail);
        return status;
    }
    tail->loop.data = tail;
    memory_require(uv_async_init(&tail->loop, &tail->wake, NULL) == 0 &&
                   uv_pipe_init(&tail->loop, &tail->pipe, 0) == 0 &&
                   uv_sem_init(&tail->handed_over, 0) == 0 && uv_sem_init(&tail->handed_back, 0) == 0);
    uv_file ends[2];
    status = uv_pipe(ends, UV_NONBLOCK_PIPE, 0);
    if (status != 0) {
        release(tail);
        return status;
    }
    memory_require(uv_pipe_open(&tail->pipe, ends[0]) == 0 &&
                   uv_read_start((uv_stream_t *)&tail->pipe, lend_room, on_bytes) == 0 &&
                   uv_thread_create(&tail->thread, keep_draining, tail) == 0);
    *writing_end = ends[1];
    *started = tail;
    return 0;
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
        text_add_printable(out, line, length - (length > 0 && line[length - 1] == '\r'), SHOWN_LINE_LENGTH);
        text_add_string(out, "\n");
        start += length + 1;
    }
    return start;
}

static void add_excerpt(const output_tail *tail, text *out) {
    size_t shown = add_lines(out, tail->bytes, 0, tail->has_gap ? HALF_BYTES : tail->length, FIRST_LINES);
    size_t earliest = tail->has_gap ? HALF_BYTES : shown;
    size_t last_lines = start_of_last_lines(tail->bytes, tail->length);
    if (tail->has_gap || last_lines > shown) {
        text_add_string(out, "[the middle is left out]\n");
    }
    add_lines(out, tail->bytes, last_lines > earliest ? last_lines : earliest, tail->length, LAST_LINES);
}

void tail_add_lines(output_tail *tail, text *out) {
    take_over(tail);
    add_excerpt(tail, out);
    uv_sem_post(&tail->handed_back);
}

void tail_take_lines(output_tail *tail, text *out) {
    take_over(tail);
    add_excerpt(tail, out);
    tail->length = 0;
    tail->has_gap = false;
    uv_sem_post(&tail->handed_back);
}

void tail_stop(output_tail *tail) {
    take_over(tail);
    tail->is_stopped = true;
    uv_sem_post(&tail->handed_back);
    uv_thread_join(&tail->thread);
    release(tail);
}
