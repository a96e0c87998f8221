/* Steps go into `together` blocks, between which the runner syncs. A block ends where the recording had come
 * to rest and something changes that other clients' packets depend on, so cause and effect keep their order,
 * and races stay races. */
#include "replay/script_parts.h"

#include "replay/wire_text.h"

#include <stdlib.h>

#define LONGEST_BLOCK (250 * COPROTO_MILLISECOND)
#define LONGEST_WAIT (3600 * COPROTO_SECOND)

/* A capture with fewer events can afford a sync after every step. */
enum { FEW_EVENTS = 400 };
enum { PART_LINES = 1000, PART_BYTES = 1 << 20, PART_NAMES = 400 };

typedef struct {
    uint64_t named_in; /* the last part that named it, from 1 */
    bool is_closed;
} written_client;

typedef struct {
    act_maker acts;
    part_listener *listener;
    void *user;
    bool is_abandoned;
    script_part part;
    uint64_t part_number;
    size_t names;
    LIST(written_client) clients;
    line_origin origin;
    bool has_change, has_steps;
    coproto_time block_began, owed_wait;
} writer;

static void flush(writer *self) {
    script_part *part = &self->part;
    self->is_abandoned = self->is_abandoned || (part->origins.count > 0 && !self->listener(self->user, part));
    text_clear(&part->lines);
    part->origins.count = part->known.count = self->names = 0;
    self->part_number++;
}

static void note_named(writer *self, uint32_t client) {
    if (self->clients.items[client].named_in != self->part_number) {
        self->clients.items[client].named_in = self->part_number;
        LIST_ADD(self->part.known, client);
        self->names++;
    }
}

PRINTF_LIKE(2, 3) static void add_line(writer *self, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&self->part.lines, format, arguments);
    va_end(arguments);
    text_add_string(&self->part.lines, "\n");
    LIST_ADD(self->part.origins, self->origin);
}

static void flush_if_full(writer *self) {
    if (self->part.origins.count >= PART_LINES || self->part.lines.length >= PART_BYTES ||
        self->names >= PART_NAMES) {
        flush(self);
    }
}

static void add_wait(writer *self) {
    while (self->owed_wait >= COPROTO_MILLISECOND) {
        coproto_time milliseconds =
            (self->owed_wait < LONGEST_WAIT ? self->owed_wait : LONGEST_WAIT) / COPROTO_MILLISECOND;
        add_line(self, "  wait %lldms", (long long)milliseconds);
        self->owed_wait -= milliseconds * COPROTO_MILLISECOND;
    }
}

static void begin_step(writer *self, const client_act *act) {
    coproto_time time = act->happened.time;
    bool is_due = self->acts.plan->events < FEW_EVENTS || act->is_change || self->has_change ||
                  time - self->block_began > LONGEST_BLOCK;
    if (self->has_steps && act->follows_rest && is_due && !act->is_timed) {
        add_line(self, "end");
        add_line(self, "together");
        self->block_began = time;
        self->has_change = false;
    }
    self->origin = (line_origin){act->happened.place, time, act->label};
    add_wait(self);
    self->has_change |= act->is_change;
    self->has_steps = true;
}

static void require_open(writer *self, uint32_t client) {
    note_named(self, client);
    add_line(self, "  c%u still-open", client);
    flush_if_full(self);
}

static void add_name(void *user, uint32_t client, text *out) {
    note_named(user, client);
    text_printf(out, "$c%u", client);
}

static void add_message(writer *self, const client_act *act) {
    const event *sent = &act->happened;
    text wire = {0};
    if (sent->message.header_length > 0) {
        text_add_string(&wire, "$(hex ");
        text_add_hex(&wire, sent->message.header, sent->message.header_length);
        text_add_string(&wire, ")");
    }
    wire_text_add(&wire, sent->bytes, sent->length, &(id_names){&self->acts.clients_by_id, add_name, self});
    note_named(self, act->client);
    add_line(self, "  c%u send-message %s%s> %s", act->client,
             sent->message.is_unreliable ? "unreliable " : "", act->is_timed ? "unpaced " : "",
             text_string(&wire));
    text_free(&wire);
}

/* A relay may close a client for reasons of its own, such as a smaller capacity. What follows then tests
 * nothing. The recorded relay may have closed a client in the midst of its last writes. */
static void add_send(writer *self, const client_act *act) {
    const event *sent = &act->happened;
    for (uint32_t i = 0; act->is_last_that_matters && i < self->clients.count; i++) {
        if (!self->clients.items[i].is_closed && !(act->is_dropped && i == act->client)) {
            require_open(self, i);
        }
    }
    if (sent->message.is_message) {
        add_message(self, act);
        return;
    }
    bool ends_line = sent->length > 1 && sent->bytes[sent->length - 1] == '\n';
    text wire = {0};
    wire_text_add(&wire, sent->bytes, sent->length - ends_line,
                  &(id_names){&self->acts.clients_by_id, add_name, self});
    note_named(self, act->client);
    /* The runner does not hold a burst back for the rate. */
    add_line(self, "  c%u %s %s", act->client,
             !ends_line      ? ">>"
             : act->is_timed ? "burst 1 >"
                             : ">",
             wire.bytes);
    text_free(&wire);
    /* So that the relay sees the cut. */
    self->owed_wait += ends_line ? 0 : COPROTO_MILLISECOND;
}

/* If this relay keeps a client that the recorded one closed, the client leaves by itself. */
static void add_close(writer *self, const client_act *act) {
    if (!act->is_dropped && act->matters) {
        require_open(self, act->client);
    }
    note_named(self, act->client);
    add_line(self, "  c%u %s", act->client, act->happened.reset ? "reset" : "close");
    self->clients.items[act->client].is_closed = true;
}

static void take_act(void *user, const client_act *act) {
    writer *self = user;
    self->owed_wait += act->wait;
    if (act->happened.kind == EVENT_END) {
        add_wait(self);
        flush(self);
        return;
    }
    begin_step(self, act);
    if (act->happened.kind == EVENT_OPEN) {
        LIST_ADD(self->clients, (written_client){.named_in = self->part_number});
        self->names++;
        add_line(self, act->label > 0 ? "  %s c%u from address%u" : "  %s c%u",
                 act->happened.midway ? "join" : "attempt", act->client, act->label);
    } else if (act->happened.kind == EVENT_SEND) {
        add_send(self, act);
    } else {
        add_close(self, act);
    }
    flush_if_full(self);
}

void script_parts_write(const replay_plan *plan, bool is_stored, part_listener *listener, void *user) {
    writer self = {
        {plan, plan->from, plan->until, take_act, .user = &self}, listener, user, .part_number = 1};
    acts_read(&self.acts, 1, is_stored, &self.is_abandoned);
    text_free(&self.part.lines);
    free(self.part.origins.items);
    free(self.part.known.items);
    free(self.clients.items);
}
