#include "transcript/line_cutter.h"

#include "support/text.h"

#include <stdlib.h>
#include <string.h>

typedef struct partial_line {
    wire_line line;
    text bytes;
} partial_line;

static partial_line **partial_of(line_cutter *self, uint32_t connection, event_kind direction) {
    size_t index = (size_t)connection * 2 + (direction == EVENT_RECEIVE);
    while (self->partials.count <= index) {
        LIST_ADD(self->partials, NULL);
    }
    return &self->partials.items[index];
}

static void end_line(line_cutter *self, partial_line **place, bool unended) {
    partial_line *partial = *place;
    if (partial == NULL) {
        return;
    }
    *place = NULL;
    partial->line.whole.bytes = text_string(&partial->bytes);
    partial->line.whole.length = partial->bytes.length;
    partial->line.framing.unended = unended;
    self->visit(self->user, &partial->line);
    text_free(&partial->bytes);
    free(partial);
}

static void cut_bytes(line_cutter *self, const event *happened) {
    partial_line **place = partial_of(self, happened->connection, happened->kind);
    for (size_t done = 0; done < happened->length;) {
        const char *start = happened->bytes + done;
        const char *end = memchr(start, '\n', happened->length - done);
        size_t length = end != NULL ? (size_t)(end - start) : happened->length - done;
        *place = *place != NULL ? *place : memory_new(sizeof **place);
        wire_line *line = &(*place)->line;
        line->whole = *happened;
        text_add(&(*place)->bytes, start, length);
        if (line->framing.pieces < PIECES_LISTED) {
            line->framing.sizes[line->framing.pieces] = length + (end != NULL);
        }
        line->framing.pieces++;
        line->framing.shares_write |= done > 0 && happened->kind == EVENT_SEND;
        if (end != NULL) {
            end_line(self, place, false);
        }
        done += length + 1;
    }
}

void line_cutter_take(line_cutter *self, const event *happened) {
    if (event_has_traffic(happened) && !happened->message.is_message) {
        cut_bytes(self, happened);
        return;
    }
    if (event_is_close(happened) || happened->kind == EVENT_SEND_GAP) {
        end_line(self, partial_of(self, happened->connection, EVENT_SEND), true);
    }
    if (happened->kind == EVENT_RELAY_CLOSE || happened->kind == EVENT_RECEIVE_GAP) {
        end_line(self, partial_of(self, happened->connection, EVENT_RECEIVE), true);
    }
    if (event_has_connection(happened) && happened->kind != EVENT_STANDING) {
        self->visit(self->user, &(wire_line){.whole = *happened, .framing.message = happened->message});
    }
}

void line_cutter_finish(line_cutter *self) {
    for (size_t i = 0; i < self->partials.count; i++) {
        end_line(self, &self->partials.items[i], true);
    }
    free(self->partials.items);
    *self = (line_cutter){.visit = self->visit, .user = self->user};
}
