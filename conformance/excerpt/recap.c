#include "excerpt/recap.h"

#include <coproto/descriptor.h>
#include <stdlib.h>

/* The roles of lines come after those of the other events, which are their kinds. Each type has one for lines
 * that a relay must accept, and one for the rest. */
enum { FIRST_LINE = EVENT_STANDING + 1, REJECTED_LINE, UNENDED_LINE, LINE_OF_TYPE };

static void forget(recap_entries **place) {
    for (size_t i = 0; *place != NULL && i < (*place)->count; i++) {
        free((char *)(*place)->items[i].happened.bytes);
    }
    if (*place != NULL) {
        free((*place)->items);
    }
    free(*place);
    *place = NULL;
}

static recap_entry *entry_with(const recap_entries *kept, int role) {
    for (size_t i = 0; i < kept->count; i++) {
        if (kept->items[i].role == role) {
            return &kept->items[i];
        }
    }
    return NULL;
}

static void describe_line(const recap_entries *kept, const wire_line *line, recap_entry *made) {
    coproto_packet packet;
    memory_require(coproto_validate(line->whole.bytes, line->whole.length, COPROTO_FROM_CLIENT, &packet));
    coproto_fate fate = packet.members.fate;
    made->type = packet.type;
    made->is_rejected = fate == COPROTO_MUST_REJECT;
    made->sequence = fate == COPROTO_MUST_ACCEPT && packet.type == COPROTO_COMBAT_HIT
                         ? packet.members.value[COPROTO_SEQUENCE]
                         : 0;
    coproto_packet_free(&packet);
    made->ends_introduction =
        !line->framing.unended && fate != COPROTO_MUST_REJECT && entry_with(kept, FIRST_LINE) == NULL;
    made->role = line->framing.unended         ? UNENDED_LINE
                 : fate == COPROTO_MUST_REJECT ? REJECTED_LINE
                 : made->ends_introduction
                     ? FIRST_LINE
                     : LINE_OF_TYPE + 2 * (int)made->type + (fate != COPROTO_MUST_ACCEPT);
}

static void keep(recap_entries *kept, recap_entry made, bool ends_line) {
    recap_entry *earlier = entry_with(kept, made.role);
    if (earlier != NULL && earlier->sequence > made.sequence) {
        return;
    }
    char *bytes = memory_copy(made.happened.bytes, made.happened.length);
    bytes[made.happened.length] = ends_line ? '\n' : '\0';
    made.happened.length += ends_line;
    made.happened.bytes = bytes;
    made.happened.follows_clock_jump = false;
    if (earlier != NULL) {
        free((char *)earlier->happened.bytes);
        *earlier = made;
    } else {
        LIST_ADD(*kept, made);
    }
}

void recap_take(recap *self, const wire_line *line) {
    const event *happened = &line->whole;
    while (self->by_connection.count <= happened->connection) {
        LIST_ADD(self->by_connection, NULL);
    }
    recap_entries **kept = &self->by_connection.items[happened->connection];
    recap_entry made = {*happened, self->taken++, (int)happened->kind, COPROTO_NO_PACKET,
                        .ends_introduction = happened->kind == EVENT_OPEN};
    if (happened->kind == EVENT_OPEN || event_is_close(happened)) {
        forget(kept);
        *kept = happened->kind == EVENT_OPEN ? memory_new(sizeof **kept) : NULL;
    }
    if (*kept == NULL || happened->kind == EVENT_RECEIVE) {
        return;
    }
    if (happened->kind == EVENT_SEND) {
        describe_line(*kept, line, &made);
        (*kept)->items[0].ends_introduction &= !made.ends_introduction;
    }
    /* The start of a line that ran into a gap says nothing. */
    recap_entry *unended = happened->kind == EVENT_SEND_GAP ? entry_with(*kept, UNENDED_LINE) : NULL;
    if (unended != NULL) {
        unended->happened.length = 0;
    }
    made.role = happened->kind == EVENT_RESUME ? EVENT_STALL : made.role;
    keep(*kept, made, happened->kind == EVENT_SEND && wire_line_has_feed(line));
}

static int by_time(const void *left, const void *right) {
    const recap_entry *one = left;
    const recap_entry *other = right;
    if (one->happened.time != other->happened.time) {
        return one->happened.time < other->happened.time ? -1 : 1;
    }
    return (one->serial > other->serial) - (one->serial < other->serial);
}

recap_entries recap_in_order(const recap *self) {
    recap_entries all = {0};
    for (size_t i = 0; i < self->by_connection.count; i++) {
        const recap_entries *kept = self->by_connection.items[i];
        for (size_t k = 0; kept != NULL && k < kept->count; k++) {
            if (kept->items[k].happened.kind != EVENT_SEND || kept->items[k].happened.length > 0) {
                LIST_ADD(all, kept->items[k]);
            }
        }
    }
    if (all.count > 1) {
        qsort(all.items, all.count, sizeof *all.items, by_time);
    }
    return all;
}

void recap_free(recap *self) {
    for (size_t i = 0; i < self->by_connection.count; i++) {
        forget(&self->by_connection.items[i]);
    }
    free(self->by_connection.items);
    *self = (recap){0};
}
