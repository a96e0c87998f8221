#include "parser/questioner.h"

#include "link/link.h"

#include <string.h>

#define GREETING "{\"type\":\"transform\",\"x\":0,\"y\":0,\"z\":0,\"angleZ\":0,\"cellId\":\"0000003C\"}"

text questioner_greeting(void) {
    return (text){.bytes = GREETING, .length = strlen(GREETING)};
}

static void add_line(text *lines, text input) {
    text_add_hex(lines, input.bytes, input.length);
    text_add_string(lines, "\n");
}

static void stop(questioner *self) {
    text_clear(&self->output);
    child_stop(self->child, &self->output);
    self->child = NULL;
}

static void explain_silence(questioner *self) {
    bool holds_back = self->reply.failure == OUTAGE_HANG && child_end_input(self->child, COPROTO_SECOND);
    stop(self);
    text_printf(self->error, "the parser did not answer its first input: %s",
                holds_back
                    ? "it holds its answers back; print each with a line feed, and flush standard output"
                    : text_string(&self->reply.what));
    if (self->output.length > 0) {
        text_printf(self->error, "; it printed:\n%.*s", (int)self->output.length - 1, self->output.bytes);
    }
}

static bool start(questioner *self) {
    self->child = child_start(self->command, self->error);
    if (self->child == NULL) {
        return false;
    }
    text lines = {0};
    add_line(&lines, questioner_greeting());
    child_ask(self->child, &lines, 1, self->startup, &self->reply);
    text_free(&lines);
    if (self->reply.failure == OUTAGE_NONE) {
        self->takes_greeting = self->reply.accepted.items[0];
    } else if (self->reply.failure == OUTAGE_NONSENSE || link_interrupted() != 0) {
        stop(self);
    } else {
        explain_silence(self);
    }
    return self->child != NULL;
}

static void check_step(questioner *self, size_t count) {
    parser_reply *reply = &self->reply;
    bool is_in_step = reply->accepted.items[count] == self->takes_greeting &&
                      (self->refused.length == 0 || !reply->accepted.items[count + 1]);
    if (!is_in_step) {
        reply->failure = OUTAGE_NONSENSE;
        text_add_string(&reply->what,
                        "its next answers were not those that it gave before, as if it had answered twice");
    }
}

bool questioner_ask(questioner *self, const text *inputs, size_t count, coproto_time allowance) {
    self->is_lost = self->is_lost || (self->child == NULL && link_interrupted() == 0 && !start(self));
    if (self->is_lost || link_interrupted() != 0) {
        return false;
    }
    text lines = {0};
    for (size_t i = 0; i < count; i++) {
        add_line(&lines, inputs[i]);
    }
    add_line(&lines, questioner_greeting());
    if (self->refused.length > 0) {
        add_line(&lines, self->refused);
    }
    child_ask(self->child, &lines, count + 1 + (self->refused.length > 0), allowance, &self->reply);
    text_free(&lines);
    if (self->reply.failure == OUTAGE_NONE) {
        check_step(self, count);
    }
    if (self->reply.failure != OUTAGE_NONE) {
        stop(self);
    }
    return link_interrupted() == 0;
}

void questioner_note_refusal(questioner *self, const text *input) {
    text_add(&self->refused, input->bytes, self->refused.length == 0 ? input->length : 0);
}

void questioner_free(questioner *self) {
    if (self->child != NULL) {
        /* So that it can write its coverage, for one. */
        child_end_input(self->child, COPROTO_SECOND);
        stop(self);
    }
    parser_reply_free(&self->reply);
    text_free(&self->output);
    text_free(&self->refused);
}
