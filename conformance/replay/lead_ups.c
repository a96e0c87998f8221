#include "replay/lead_ups.h"

#include "replay/acts.h"
#include "replay/wire_text.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_MOVES = 100000, MOST_BYTES = 24 << 20 };

/* A plain one makes its moves one by one, a line each. The others keep the recording's writes and races. */
static const struct {
    coproto_time length;
    bool is_plain;
} LEAD_UPS[] = {{COPROTO_SECOND / 10, true}, {COPROTO_SECOND / 10, false}, {COPROTO_SECOND, false},
                {6 * COPROTO_SECOND, false}, {70 * COPROTO_SECOND, false}, {COPROTO_NEVER, false}};

typedef struct {
    const act_maker *acts;
    session made;
    size_t bytes;
    coproto_time owed_wait;
    bool is_plain, last_was_change;
} builder;

static void add_name(void *user, uint32_t client, text *out) {
    (void)user;
    text_printf(out, "@%u", client);
}

static void add_bytes(builder *self, uint32_t client, const char *bytes, size_t length, bool ends_line) {
    text wire = {0};
    wire_text_add(&wire, bytes, length, &(id_names){&self->acts->clients_by_id, add_name, NULL});
    session_add(&self->made,
                (move){.kind = ends_line ? MOVE_SEND : MOVE_SEND_PART, .client = client, .text = wire.bytes});
    self->bytes += wire.length;
    text_free(&wire);
}

/* A message becomes a line, which the driver gives a header of its own. */
static void add_write(builder *self, const client_act *act) {
    if (act->happened.message.is_message) {
        add_bytes(self, act->client, act->happened.bytes, act->happened.length, true);
        return;
    }
    const char *end = act->happened.bytes + act->happened.length;
    for (const char *at = act->happened.bytes; at < end;) {
        const char *line_end = self->is_plain ? memchr(at, '\n', (size_t)(end - at)) : NULL;
        size_t length = (size_t)((line_end != NULL ? line_end + 1 : end) - at);
        bool ends_line = length > 1 && at[length - 1] == '\n';
        add_bytes(self, act->client, at, length - ends_line, ends_line);
        at += length;
    }
}

static bool is_too_long(const builder *self) {
    return self->made.moves.count > MOST_MOVES || self->bytes > MOST_BYTES;
}

static void take_act(void *user, const client_act *act) {
    builder *self = user;
    session *made = &self->made;
    made->is_as_written = true;
    const event *happened = &act->happened;
    if (is_too_long(self)) {
        return;
    }
    self->owed_wait += act->wait;
    if (self->owed_wait >= COPROTO_MILLISECOND) {
        if (made->moves.count > 0) {
            made->moves.items[made->moves.count - 1].races = true;
        }
        session_add(made,
                    (move){.kind = MOVE_WAIT, .count = (unsigned)(self->owed_wait / COPROTO_MILLISECOND)});
        self->owed_wait %= COPROTO_MILLISECOND;
    } else if (made->moves.count > 0 && !self->is_plain) {
        made->moves.items[made->moves.count - 1].races =
            !act->follows_rest || !(act->is_change || self->last_was_change);
    }
    self->last_was_change = act->is_change;
    if (happened->kind == EVENT_OPEN) {
        session_add(made, (move){.kind = happened->midway ? MOVE_JOIN : MOVE_OPEN,
                                 .client = act->client,
                                 .address = act->label});
    } else if (happened->kind == EVENT_SEND) {
        add_write(self, act);
    } else if (event_is_close(happened)) {
        session_add(made, (move){.kind = happened->reset ? MOVE_RESET : MOVE_CLOSE, .client = act->client});
    }
}

session_list lead_ups_to(const replay_plan *plan, coproto_time moment) {
    act_maker makers[COUNT_OF(LEAD_UPS)];
    builder builders[COUNT_OF(LEAD_UPS)];
    size_t count = 0;
    /* Once one has all from the start, a longer one would be the same. */
    for (bool has_all = false; !has_all; count++) {
        coproto_time from = moment - LEAD_UPS[count].length;
        has_all = from <= plan->from && !LEAD_UPS[count].is_plain;
        makers[count] = (act_maker){plan, from > plan->from ? from : plan->from, moment, take_act,
                                    .user = &builders[count]};
        builders[count] =
            (builder){&makers[count], .made.wants_fresh_relay = true, .is_plain = LEAD_UPS[count].is_plain};
    }
    acts_read(makers, count, true, &(bool){false});
    session_list made = {0};
    for (size_t i = 0; i < count; i++) {
        if (is_too_long(&builders[i]) || builders[i].made.moves.count == 0) {
            session_free(&builders[i].made);
        } else {
            LIST_ADD(made, builders[i].made);
        }
    }
    return made;
}
