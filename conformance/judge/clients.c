#include "judge/clients.h"

#include "judge/session.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EXCERPT_LIMIT = 200, STREAM_LIMIT = 16384, DOUBTFUL_LIMIT = 64 };

/* How long past its deadline a line is kept, so that a late copy is still recognised. */
#define AFTERLIFE (6 * COPROTO_SECOND)

static uint32_t take_slot(judge *self) {
    uint32_t slot = 0;
    while (slot < self->slot_taken.count && self->slot_taken.items[slot]) {
        slot++;
    }
    if (slot == self->slot_taken.count) {
        LIST_ADD(self->slot_taken, true);
    }
    self->slot_taken.items[slot] = true;
    return slot;
}

client *client_add(judge *self, const event *opening) {
    client *added = memory_new(sizeof *added);
    added->connection = opening->connection;
    added->slot = take_slot(self);
    if (opening->length > 0) {
        size_t room = sizeof added->address - 1;
        memcpy(added->address, opening->bytes, opening->length < room ? opening->length : room);
    }
    added->opened = added->last_byte = added->last_accepted = added->last_served = self->now;
    added->opened_place = opening->place;
    added->activation = activation_untried();
    added->leave = (span){NEVER, NEVER};
    added->hosting.from = added->hosting.inherited = added->hosting.named = NEVER;
    added->closed = NEVER;
    LIST_ADD(self->clients, added);
    return added;
}

client *client_of(const judge *self, uint32_t connection) {
    size_t low = 0;
    size_t high = self->clients.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        client *found = self->clients.items[middle];
        if (found->connection == connection) {
            return found;
        }
        if (found->connection < connection) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return NULL;
}

client *client_with_id(const judge *self, double id) {
    for (size_t i = self->clients.count; id != 0 && i-- > 0;) {
        if (self->clients.items[i]->id == id) {
            return self->clients.items[i];
        }
    }
    return NULL;
}

const char *client_label(const judge *self, client *named) {
    const transcript *names = self->settings.names;
    const char *name = names != NULL ? transcript_name(names, named->connection) : NULL;
    int length = name != NULL
                     ? snprintf(named->label, sizeof named->label, "%.48s", name)
                     : snprintf(named->label, sizeof named->label, "connection %u", named->connection);
    if (named->id != 0) {
        snprintf(named->label + length, sizeof named->label - (size_t)length, " (player %u)", named->id);
    }
    return named->label;
}

pairing *client_pairing(client *recipient, const client *other) {
    while (recipient->pairings.count <= other->slot) {
        LIST_ADD(recipient->pairings, (pairing){0});
    }
    pairing *pair = &recipient->pairings.items[other->slot];
    if (pair->owner != other->connection + 1) {
        *pair = (pairing){.owner = other->connection + 1};
    }
    return pair;
}

static void drop_actions(stream *lines, size_t count) {
    if (count == 0) {
        return;
    }
    for (size_t i = 0; i < count; i++) {
        free(lines->kept.items[i]->npcs);
        free(lines->kept.items[i]);
    }
    lines->kept.count -= count;
    memmove(lines->kept.items, lines->kept.items + count, lines->kept.count * sizeof(action *));
    lines->first += count;
    size_t *positions[] = {&lines->unestablished, &lines->unsettled, &lines->unpaid, &lines->unjudged};
    for (size_t i = 0; i < COUNT_OF(positions); i++) {
        if (*positions[i] < lines->first) {
            *positions[i] = lines->first;
        }
    }
}

void client_free(client *gone) {
    for (int i = 0; i < STREAM_COUNT; i++) {
        drop_actions(&gone->streams[i], gone->streams[i].kept.count);
        free(gone->streams[i].kept.items);
    }
    coproto_framer_free(&gone->outbound);
    coproto_framer_free(&gone->inbound);
    free(gone->pairings.items);
    free(gone->traffic.recent.items);
    free(gone->traffic.forwarded.items);
    free(gone);
}

action *action_add(judge *self, client *sender, coproto_type type, const char *line, size_t length) {
    stream *lines = &sender->streams[is_gameplay(type) ? (int)type : OTHER_STREAM];
    if (lines->kept.count == STREAM_LIMIT) {
        drop_actions(lines, STREAM_LIMIT / 2);
        lines->lost = true;
    }
    size_t words = (self->slot_taken.count + 63) / 64;
    size_t excerpt_length = length < EXCERPT_LIMIT ? length : EXCERPT_LIMIT;
    action *added = memory_new(sizeof *added + words * sizeof(uint64_t) + excerpt_length);
    added->type = type;
    added->sent = self->now;
    added->place = self->place;
    added->slots = words * 64;
    added->excerpt = (char *)(added->paid + words);
    added->excerpt_length = excerpt_length;
    if (excerpt_length > 0) {
        memcpy(added->excerpt, line, excerpt_length);
    }
    LIST_ADD(lines->kept, added);
    return added;
}

bool action_is_paid(const action *sent, const client *recipient) {
    return recipient->slot < sent->slots &&
           (sent->paid[recipient->slot / 64] >> recipient->slot % 64 & 1) != 0;
}

void action_pay(action *sent, const client *recipient) {
    if (recipient->slot < sent->slots) {
        sent->paid[recipient->slot / 64] |= UINT64_C(1) << recipient->slot % 64;
    }
}

void client_establish(judge *self, client *sender, coproto_time moment) {
    for (int i = 0; i < STREAM_COUNT; i++) {
        stream *lines = &sender->streams[i];
        while (lines->unestablished < stream_end(lines) &&
               stream_at(lines, lines->unestablished)->sent < moment) {
            action *handled = stream_at(lines, lines->unestablished++);
            handled->done = earlier(handled->done, self->now);
        }
    }
    if (sender->activation.demand.sent < moment && sender->activation.demand.done > self->now) {
        sender->activation.demand.done = self->now;
        self->session_changed = true;
    }
}

void client_settle(judge *self, client *settled) {
    if (settled->traffic.throttled_until > self->now) {
        return;
    }
    client_establish(self, settled, self->now);
    for (int i = 0; i < STREAM_COUNT; i++) {
        stream *lines = &settled->streams[i];
        while (lines->unsettled < stream_end(lines)) {
            action *handled = stream_at(lines, lines->unsettled++);
            handled->flushed = earlier(handled->flushed, self->now);
        }
    }
    if (settled->closed != NEVER && settled->leave.latest > self->now) {
        settled->leave.latest = self->now;
        self->session_changed = true;
    }
}

/* Keeps what may still be the client's latest accepted packet of its type: its scope, or catch-up. */
static void forget_old_actions(judge *self, client *sender, int type) {
    stream *lines = &sender->streams[type];
    coproto_time horizon = self->now - self->settings.deadline - AFTERLIFE;
    size_t old = 0;
    while (lines->first + old < lines->unjudged && lines->kept.items[old]->flushed < horizon) {
        old++;
    }
    if (type == OTHER_STREAM || type == COPROTO_COMBAT_HIT) {
        drop_actions(lines, old);
        return;
    }
    size_t needed = old;
    for (size_t i = old; i-- > 0;) {
        certainty accepted = session_accepted(self, sender, lines->kept.items[i]);
        if (accepted != NO) {
            needed = i;
        }
        if (accepted == YES) {
            break;
        }
    }
    if (old - needed > DOUBTFUL_LIMIT) {
        needed = old;
        lines->lost = true;
    }
    drop_actions(lines, needed);
}

/* Whether the relay may still repeat one of its packets as catch-up. */
static bool may_be_cached(judge *self, client *gone, coproto_type type, coproto_time horizon) {
    const stream *lines = &gone->streams[type];
    for (size_t i = lines->kept.count; i-- > 0;) {
        const action *sent = lines->kept.items[i];
        if (session_accepted(self, gone, sent) != NO) {
            return session_superseded(self, gone, lines->first + i, type) > horizon;
        }
    }
    return false;
}

static bool is_forgettable(judge *self, client *gone) {
    coproto_time horizon = self->now - 2 * self->settings.deadline - AFTERLIFE;
    if (gone->closed > horizon || gone->leave.latest > horizon) {
        return false;
    }
    for (size_t i = 0; i < self->suspicions.count; i++) {
        if (self->suspicions.items[i].recipient == gone) {
            return false;
        }
    }
    return !may_be_cached(self, gone, COPROTO_WORLD_STATE, horizon) &&
           !may_be_cached(self, gone, COPROTO_NPC_STATE, horizon);
}

void clients_forget_old(judge *self) {
    for (size_t i = self->clients.count; i-- > 0;) {
        client *each = self->clients.items[i];
        for (int type = 0; type < STREAM_COUNT; type++) {
            forget_old_actions(self, each, type);
        }
        if (is_forgettable(self, each)) {
            session_forget(self, each);
            self->slot_taken.items[each->slot] = false;
            client_free(each);
            self->clients.count--;
            memmove(self->clients.items + i, self->clients.items + i + 1,
                    (self->clients.count - i) * sizeof(client *));
        }
    }
}
