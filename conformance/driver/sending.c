/* The steps that send. */
#include "dialect/hello.h"
#include "driver/play.h"
#include "script/template.h"
#include "support/secrets.h"

#include <ctype.h>
#include <string.h>

enum { DRIP_SLOW_BYTES = 20 };

static size_t count_lines(const text *bytes) {
    const char *end = bytes->bytes + bytes->length;
    size_t lines = 0;
    for (const char *cursor = bytes->bytes; (cursor = memchr(cursor, '\n', (size_t)(end - cursor))) != NULL;
         cursor++) {
        lines++;
    }
    return lines;
}

/* The offset after the last LF among the first `length` bytes. */
static size_t line_start(const char *bytes, size_t length) {
    while (length > 0 && bytes[length - 1] != '\n') {
        length--;
    }
    return length;
}

/* For $sent: the last line that is not blank, finished or not, over however many writes. */
static void remember_line(play *self, script_client *who, const text *bytes) {
    text *stream = &who->unfinished;
    text_add(stream, bytes->bytes, bytes->length);
    size_t end = stream->length;
    while (end > 0 && isspace((unsigned char)stream->bytes[end - 1])) {
        end--;
    }
    if (end > 0) {
        size_t start = line_start(stream->bytes, end);
        text_clear(&self->last_line);
        text_add(&self->last_line, stream->bytes + start, end - start);
        self->last_sender = who;
    }
    size_t kept_from = line_start(stream->bytes, stream->length);
    if (stream->length - kept_from > 2 * COPROTO_MAX_LINE) {
        kept_from = stream->length - COPROTO_MAX_LINE;
    }
    stream->length -= kept_from;
    memmove(stream->bytes, stream->bytes + kept_from, stream->length + 1);
}

static bool is_closed(const script_client *who) {
    return who->left || who->ended;
}

static bool pauses_after(const text *bytes, size_t index) {
    return index < DRIP_SLOW_BYTES || index + DRIP_SLOW_BYTES >= bytes->length ||
           ((bytes->bytes[index] | bytes->bytes[index + 1]) & 0x80) != 0;
}

static bool drip(play *self, script_client *who, const text *bytes) {
    for (size_t i = 0; i < bytes->length && !is_closed(who) && !self->overflowed; i++) {
        if (!play_write(self, who, bytes->bytes + i, 1) ||
            (i + 1 < bytes->length && pauses_after(bytes, i) &&
             !play_wait_until(self, link_now(self->link) + COPROTO_MILLISECOND))) {
            return false;
        }
    }
    return true;
}

static bool send_to_closed(play *self, const script_client *who) {
    if (self->current->kind == STEP_SEND_IF_OPEN || self->mode.drops_sends) {
        return true;
    }
    return (!who->dropped || play_skip_if_full(self, who)) &&
           play_skip(self, "%s had closed `%s`, which still had something to send",
                     who->dropped ? "the relay" : "the script", who->name);
}

static bool is_paced(const play *self) {
    return self->current->kind != STEP_BURST && !self->current->is_unpaced && !self->mode.unpaced;
}

/* The bytes have an LF after them, as a line has, which is no part of the message. */
static bool send_as_written(play *self, script_client *who, const text *bytes) {
    const step *sending = self->current;
    size_t number = 0;
    if (sending->count != NULL &&
        !expression_count(&self->scope, span_of(sending->count), UINT32_MAX, &number)) {
        return play_skip_for_cause(self);
    }
    message_terms terms = {sending->is_unreliable ? SEND_UNRELIABLY : SEND_RELIABLY, sending->is_numbered,
                           (uint32_t)number};
    return play_send_message(self, who, (span){bytes->bytes, bytes->length - 1}, terms);
}

static bool write_paced(play *self, script_client *who, const text *bytes) {
    step_kind kind = self->current->kind;
    size_t lines = count_lines(bytes);
    if (is_paced(self) && !is_closed(who)) {
        coproto_time free_at = line_pacer_free_at(&who->pacer, &self->settings->judging.limits, lines);
        if (free_at > link_now(self->link) && !play_wait_until(self, free_at)) {
            return false;
        }
    }
    if (is_closed(who)) {
        return send_to_closed(self, who);
    }
    bool goes_on = true;
    if (kind == STEP_DRIP) {
        goes_on = drip(self, who, bytes);
    } else if (bytes->length > 0) {
        goes_on = kind == STEP_SEND_MESSAGE ? send_as_written(self, who, bytes)
                                            : play_write(self, who, bytes->bytes, bytes->length);
    }
    line_pacer_note(&who->pacer, link_now(self->link), lines);
    return goes_on;
}

static bool transmit(play *self, script_client *who, const text *bytes) {
    if (self->settings->left_out == NULL) {
        return write_paced(self, who, bytes);
    }
    text rest = {0};
    omissions_filter(self->settings->left_out, self->current->line, &who->filter, bytes, &rest);
    bool goes_on = write_paced(self, who, &rest);
    text_free(&rest);
    return goes_on;
}

static bool compose_line(play *self, text *bytes) {
    self->may_draw_unique = true;
    bool composed = template_expand(&self->scope, self->current->text, bytes);
    self->may_draw_unique = false;
    if (self->current->kind != STEP_SEND_PART) {
        text_add(bytes, "\n", 1);
    }
    return composed;
}

static bool compose_burst(play *self, text *bytes) {
    size_t count = 0;
    size_t outer_round = self->mode.round;
    bool composed =
        expression_count(&self->scope, span_of(self->current->count), EXPRESSION_MAX_COUNT, &count);
    text_add(bytes, "", 0);
    for (self->mode.round = 1; composed && self->mode.round <= count; self->mode.round++) {
        composed = compose_line(self, bytes);
    }
    self->mode.round = outer_round;
    return composed;
}

/* A saved capture, and so its script, has stars for them. One may be spread over several writes. */
static void reveal_secrets(const script_client *who, text *bytes) {
    text line = {0};
    text_add(&line, who->unfinished.bytes, who->unfinished.length);
    text_add(&line, bytes->bytes, bytes->length);
    secrets_reveal(line.bytes, line.length);
    memcpy(bytes->bytes, line.bytes + who->unfinished.length, bytes->length);
    text_free(&line);
}

/* A line that a closed client drops still counts as the last one, so that `!< $sent` means that line. */
bool play_send(play *self, script_client *who) {
    text bytes = {0};
    self->scope.client_number = who->number;
    bool composed =
        self->current->kind == STEP_BURST ? compose_burst(self, &bytes) : compose_line(self, &bytes);
    if (composed && secrets_exist()) {
        reveal_secrets(who, &bytes);
    }
    bool goes_on = composed ? play_adapt(self, who, &bytes, is_paced(self)) && transmit(self, who, &bytes)
                            : play_skip_for_cause(self);
    self->last_writer = who;
    remember_line(self, who, &bytes);
    text_free(&bytes);
    return goes_on;
}

bool play_send_hello(play *self, script_client *who) {
    text hello = {0};
    hello_add_line(&hello, who->number);
    bool goes_on = transmit(self, who, &hello);
    text_free(&hello);
    return goes_on;
}
