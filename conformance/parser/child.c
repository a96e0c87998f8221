#include "parser/child.h"

#include "link/launch.h"
#include "support/user_file.h"
#include "system/files.h"

#include <stdlib.h>
#include <string.h>
#include <uv.h>

enum { LONGEST_ANSWER = 200, CHUNK_SIZE = 65536, LOOK_MILLISECONDS = 50 };

struct parser_child {
    uv_loop_t loop;
    process_tree *process;
    uv_pipe_t input, output;
    uv_timer_t timer; /* so that a wait looks at the clock */
    uv_write_t writing;
    output_tail *errors;
    char chunk[CHUNK_SIZE];
    text unread;
    bool is_writing, has_output_ended;
};

static void give_chunk(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer) {
    (void)suggested;
    *buffer = uv_buf_init(((parser_child *)handle->loop->data)->chunk, CHUNK_SIZE);
}

static void on_output(uv_stream_t *stream, ssize_t length, const uv_buf_t *buffer) {
    parser_child *self = stream->loop->data;
    self->has_output_ended |= length < 0;
    text_add(&self->unread, buffer->base,
             length > 0 && self->unread.length < CHUNK_SIZE * 64 ? (size_t)length : 0);
}

static void on_written(uv_write_t *request, int status) {
    (void)status;
    ((parser_child *)request->handle->loop->data)->is_writing = false;
}

static void on_timer(uv_timer_t *timer) {
    uv_stop(timer->loop);
}

static void close_handle(uv_handle_t *handle, void *user) {
    (void)user;
    if (!uv_is_closing(handle)) {
        uv_close(handle, NULL);
    }
}

static void release(parser_child *self) {
    uv_walk(&self->loop, close_handle, NULL);
    while (uv_run(&self->loop, UV_RUN_DEFAULT) != 0) {
    }
    uv_loop_close(&self->loop);
    if (self->errors != NULL) {
        tail_stop(self->errors);
    }
    text_free(&self->unread);
    free(self);
}

/* Real pipes, since a program may open /dev/stdin, which a socket does not allow. */
static int open_pipe(parser_child *self, uv_pipe_t *ours, int our_end, uv_file *theirs) {
    uv_file ends[2];
    int failure = uv_pipe(ends, our_end == 0 ? UV_NONBLOCK_PIPE : 0, our_end == 1 ? UV_NONBLOCK_PIPE : 0);
    if (failure == 0) {
        *theirs = ends[!our_end];
        uv_pipe_init(&self->loop, ours, 0);
        failure = uv_pipe_open(ours, ends[our_end]);
    }
    return failure;
}

static int spawn(parser_child *self, const char *command) {
    uv_file theirs[] = {-1, -1, -1};
    int failure = tail_start(&self->errors, &theirs[2]);
    failure = failure != 0 ? failure : open_pipe(self, &self->input, 1, &theirs[0]);
    failure = failure != 0 ? failure : open_pipe(self, &self->output, 0, &theirs[1]);
    failure = failure != 0 ? failure
                           : process_tree_start(command, (process_streams){theirs[0], theirs[1], theirs[2]},
                                                &self->process);
    for (size_t i = 0; i < COUNT_OF(theirs); i++) {
        if (theirs[i] >= 0) {
            descriptor_close(theirs[i]);
        }
    }
    return failure;
}

parser_child *child_start(const char *command, text *error) {
    parser_child *self = memory_new(sizeof *self);
    int failure = uv_loop_init(&self->loop);
    if (failure != 0) {
        free(self);
    } else {
        self->loop.data = self;
        failure = spawn(self, command);
        if (failure != 0) {
            release(self);
        }
    }
    if (failure != 0) {
        text_printf(error, "cannot start the parser's command: %s", uv_strerror(failure));
        return NULL;
    }
    uv_read_start((uv_stream_t *)&self->output, give_chunk, on_output);
    uv_timer_init(&self->loop, &self->timer);
    uv_timer_start(&self->timer, on_timer, LOOK_MILLISECONDS, LOOK_MILLISECONDS);
    return self;
}

/* False once the time is up. */
static bool wait_once(parser_child *self, coproto_time until) {
    bool has_time = clock_now() < until && link_interrupted() == 0;
    uv_run(&self->loop, has_time ? UV_RUN_ONCE : UV_RUN_NOWAIT);
    return has_time;
}

static void note_nonsense(parser_reply *reply, const char *before, const char *line, size_t length) {
    reply->failure = OUTAGE_NONSENSE;
    text_add_string(&reply->what, before);
    text_add_printable(&reply->what, line, length, LONGEST_ANSWER);
    text_add_string(&reply->what, "`");
}

static void take_answers(parser_child *self, size_t count, parser_reply *reply) {
    char *line = self->unread.bytes;
    size_t left = self->unread.length;
    while (left > 0 && reply->failure == OUTAGE_NONE) {
        const char *end = memchr(line, '\n', left);
        size_t length = end != NULL ? (size_t)(end - line) : left;
        if (end == NULL && length <= LONGEST_ANSWER) {
            break;
        }
        size_t word = length;
        while (word > 0 && is_blank(line[word - 1])) {
            word--;
        }
        bool accepts = word == strlen("accept") && memcmp(line, "accept", word) == 0;
        if (!accepts && (word != strlen("reject") || memcmp(line, "reject", word) != 0)) {
            note_nonsense(reply, "it answered `", line, length);
        } else if (reply->accepted.count == count) {
            note_nonsense(reply, "it gave an answer too many, `", line, word);
        } else {
            LIST_ADD(reply->accepted, accepts);
        }
        left -= length + (end != NULL);
        line += length + (end != NULL);
    }
    if (left > 0) {
        memmove(self->unread.bytes, line, left);
    }
    self->unread.length = left;
}

static void note_crash(parser_child *self, coproto_time until, parser_reply *reply) {
    process_end end = process_await_end(self->process, until);
    /* The shell reports a signal that ended its command as a status. */
    int signal = end.signal != 0 ? end.signal : (int)(end.status - 128);
    reply->failure = OUTAGE_CRASH;
    if (!end.has_ended) {
        text_add_string(&reply->what, "it closed its standard output");
    } else if (signal_name(signal) != NULL) {
        text_printf(&reply->what, "it was ended by signal %d (%s)", signal, signal_name(signal));
    } else {
        text_add_string(&reply->what, "it ");
        text_add_exit_status(&reply->what, end.status);
    }
}

void child_ask(parser_child *self, const text *lines, size_t count, coproto_time allowance,
               parser_reply *reply) {
    reply->accepted.count = 0;
    reply->failure = OUTAGE_NONE;
    text_clear(&reply->what);
    uv_buf_t buffer = uv_buf_init(lines->bytes, (unsigned)lines->length);
    self->is_writing = uv_write(&self->writing, (uv_stream_t *)&self->input, &buffer, 1, on_written) == 0;
    coproto_time until = clock_now() + allowance;
    while (reply->failure == OUTAGE_NONE && (reply->accepted.count < count || self->is_writing)) {
        size_t before = reply->accepted.count;
        bool has_time = wait_once(self, until);
        take_answers(self, count, reply);
        if (reply->accepted.count > before || reply->failure != OUTAGE_NONE) {
            until = clock_now() + allowance;
        } else if (self->has_output_ended) {
            note_crash(self, until, reply);
        } else if (!has_time) {
            reply->failure = OUTAGE_HANG;
            text_printf(&reply->what, "no answer came within %g s", (double)allowance / COPROTO_SECOND);
        }
    }
    /* The caller's bytes may go once this returns. */
    if (self->is_writing) {
        close_handle((uv_handle_t *)&self->input, NULL);
    }
}

bool child_end_input(parser_child *self, coproto_time allowance) {
    coproto_time until = clock_now() + allowance;
    close_handle((uv_handle_t *)&self->input, NULL);
    while (!self->has_output_ended && wait_once(self, until)) {
    }
    process_await_end(self->process, until);
    return self->unread.length > 0;
}

void child_stop(parser_child *self, text *output) {
    process_tree_stop(self->process);
    tail_add_lines(self->errors, output);
    release(self);
}

void parser_reply_free(parser_reply *reply) {
    free(reply->accepted.items);
    text_free(&reply->what);
}
