#include "excerpt/cut.h"

#include "capture/writer.h"
#include "excerpt/recap.h"
#include "support/hash.h"
#include "support/number_map.h"

#include <coproto/descriptor.h>
#include <stdlib.h>

typedef struct {
    FILE *out;
    const excerpt *part;
    enum { IN_RECAP, IN_LEAD_IN, IN_WINDOW } stage;
    line_cutter lines;
    recap past;
    coproto_time last_jump; /* in the past, or 0 */
    coproto_time time;      /* of the last event written */
    number_map numbers;     /* of the connections that are in the cut, from 1 */
    number_map copies;      /* the lead-in's, by their hash */
} cutting;

static void write_event(cutting *self, event happened) {
    if (happened.kind == EVENT_OPEN) {
        number_map_rank(&self->numbers, happened.connection);
    }
    uint32_t number =
        event_has_connection(&happened) ? number_map_get(&self->numbers, happened.connection) : 1;
    happened.connection = number - 1;
    happened.time = self->time = happened.time > self->time ? happened.time : self->time;
    if (number != 0) {
        capture_write_event(self->out, &happened, NULL);
    }
}

static void write_jump(cutting *self, coproto_time time) {
    write_event(self, (event){.kind = EVENT_END, .time = time, .follows_clock_jump = true});
}

static void write_standing(cutting *self, const event *after) {
    for (size_t i = 0; i < self->part->carried.count; i++) {
        const carried_client *each = &self->part->carried.items[i];
        if (each->connection == after->connection) {
            write_event(self, (event){.kind = EVENT_STANDING,
                                      .connection = each->connection,
                                      .bytes = (const char *)&each->known,
                                      .length = sizeof each->known});
        }
    }
}

static void write_recap(cutting *self) {
    recap_entries entries = recap_in_order(&self->past);
    for (size_t i = 0; i < entries.count; i++) {
        const event *happened = &entries.items[i].happened;
        if (self->last_jump != 0 && happened->time >= self->last_jump) {
            write_jump(self, self->last_jump);
            self->last_jump = 0;
        }
        write_event(self, *happened);
        if (entries.items[i].ends_introduction) {
            write_standing(self, happened);
        }
    }
    if (self->last_jump != 0) {
        write_jump(self, self->last_jump);
    }
    free(entries.items);
}

/* One copy of a transform shows that the relay took it, and the rest are most of the traffic. */
static bool is_further_copy(cutting *self, const event *line) {
    size_t known = self->copies.count;
    if (line->kind != EVENT_RECEIVE ||
        number_map_rank(&self->copies, hash_of(line->bytes, line->length)) > known) {
        return false;
    }
    coproto_packet packet;
    memory_require(coproto_validate(line->bytes, line->length, COPROTO_FROM_RELAY, &packet));
    bool sets_scope = coproto_describe(packet.type)->sets_scope;
    coproto_packet_free(&packet);
    return sets_scope;
}

static void take_line(void *user, const wire_line *line) {
    cutting *self = user;
    if (self->stage == IN_RECAP) {
        recap_take(&self->past, line);
    } else if (line->framing.unended || !is_further_copy(self, &line->whole)) {
        text bytes = {0};
        text_add(&bytes, line->whole.bytes, line->whole.length);
        text_add(&bytes, "\n", wire_line_has_feed(line));
        event whole = line->whole;
        whole.bytes = bytes.bytes;
        whole.length = bytes.length;
        whole.follows_clock_jump = false;
        write_event(self, whole);
        text_free(&bytes);
    }
}

static void advance(cutting *self, coproto_time next) {
    coproto_time from = self->part->header.window.from;
    if (self->stage == IN_RECAP && next >= from - WINDOW_LEAD_IN) {
        write_recap(self);
        self->stage = IN_LEAD_IN;
    }
    if (self->stage == IN_LEAD_IN && next >= from) {
        line_cutter_finish(&self->lines);
        /* So that whatever the context leaves overdue is over before the window. */
        if (self->numbers.count > 0) {
            write_event(self, (event){.kind = EVENT_END, .time = from - COPROTO_MILLISECOND / 100});
        }
        self->stage = IN_WINDOW;
    }
}

static void take_event(void *user, const event *happened) {
    cutting *self = user;
    advance(self, happened->time);
    if (self->stage == IN_WINDOW) {
        write_event(self, *happened);
        return;
    }
    if (happened->follows_clock_jump && self->stage == IN_RECAP) {
        self->last_jump = happened->time;
    } else if (happened->follows_clock_jump) {
        write_jump(self, happened->time);
    }
    line_cutter_take(&self->lines, happened);
}

bool cut_write(FILE *out, const excerpt *part, text *error) {
    cutting self = {out, part, .lines = {take_line, &self}};
    coproto_time until = part->header.window.until != 0 ? part->header.window.until : part->last_time;
    until = until > part->last_needed ? until : part->last_needed;
    capture_write_header(out, &part->header);
    bool read = excerpt_read(part, until, take_event, &self, error);
    advance(&self, COPROTO_NEVER);
    /* The capture shows that nothing else happened until then. */
    write_event(&self, (event){.kind = EVENT_END, .time = until < part->last_time ? until : part->last_time});
    recap_free(&self.past);
    number_map_free(&self.numbers);
    number_map_free(&self.copies);
    return read;
}
