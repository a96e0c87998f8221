#include "judge/clients.h"

#include "judge/excuses.h"
#include "judge/lines.h"
#include "judge/parts.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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
    added->address = hash_of(opening->bytes, opening->length);
    added->opened = added->last_alive = added->last_byte = added->last_accepted = added->last_served =
        self->now;
    added->highest_id_before = self->highest_id;
    added->opened_place = opening->place;
    added->activation = activation_untried();
    added->leave = (time_span){NEVER, NEVER};
    added->hosting.from = added->hosting.inherited = added->hosting.named = NEVER;
    added->closed = NEVER;
    for (size_t i = 0; i < self->part_count; i++) {
        added->of_extension[i] = memory_new(self->parts[i].hooks->client_size);
    }
    LIST_ADD(self->clients, added);
    LIST_ADD(self->by_leave, added);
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

client *client_with_id(const judge *self, uint32_t id) {
    for (size_t i = self->clients.count; id != 0 && i-- > 0;) {
        if (self->clients.items[i]->id == id) {
            return self->clients.items[i];
        }
    }
    return NULL;
}

void client_identify(judge *self, client *each, uint32_t id) {
    each->id = self->ids_given[self->id_count++ % COUNT_OF(self->ids_given)] = id;
    note_session_changed(self, each);
    if (self->settings.watcher.id != NULL) {
        self->settings.watcher.id(self->settings.watcher.user, each->connection, id);
    }
}

uint32_t id_in(const coproto_packet *packet, coproto_member member) {
    const coproto_record *members = &packet->members;
    bool usable =
        coproto_record_has(members, member) && !coproto_record_is(members, member, COPROTO_IS_FLAWED);
    double value = members->value[member];
    return usable && value >= 1 && value <= UINT32_MAX ? (uint32_t)value : 0;
}

const char *client_label(const judge *self, client *named) {
    const transcript *names = self->settings.names;
    const char *name = names != NULL ? transcript_name(names, named->connection) : NULL;
    int length = name != NULL
                     ? snprintf(named->label, sizeof named->label, "`%.48s`", name)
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

void client_remove(judge *self, size_t index) {
    client *gone = self->clients.items[index];
    self->slot_taken.items[gone->slot] = false;
    size_t rank = 0;
    while (self->by_leave.items[rank] != gone) {
        rank++;
    }
    self->by_leave.count--;
    memmove(self->by_leave.items + rank, self->by_leave.items + rank + 1,
            (self->by_leave.count - rank) * sizeof(client *));
    self->clients.count--;
    memmove(self->clients.items + index, self->clients.items + index + 1,
            (self->clients.count - index) * sizeof(client *));
    FOR_EACH_STREAM(i) {
        lines_drop(&gone->streams[i], gone->streams[i].kept.count);
        free(gone->streams[i].kept.items);
    }
    FOR_EACH_PART_WITH(free_client, part, self) {
        part->hooks->free_client(part_state_of(part, gone));
    }
    for (size_t i = 0; i < self->part_count; i++) {
        free(gone->of_extension[i]);
    }
    coproto_framer_free(&gone->outbound);
    coproto_framer_free(&gone->inbound);
    excuses_free(&gone->excuses);
    free(gone->got_numbers);
    free(gone->pairings.items);
    free(gone->traffic.recent.items);
    free(gone->traffic.forwarded.items);
    free(gone);
}
