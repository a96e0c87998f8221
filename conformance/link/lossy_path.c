#include "link/lossy_path.h"

#include <stdlib.h>

/* How long until what was lost is sent again: an open or a close, and beyond three round trips, a message. */
#define HANDSHAKE_RETRY (500 * COPROTO_MILLISECOND)
#define MESSAGE_RETRY (60 * COPROTO_MILLISECOND)

enum { DATAGRAM_PAYLOAD = 1200, MILLION = 1000000, OPENING_DATAGRAMS = 3 };

static bool is_lost(lossy_path *self) {
    return (double)random_below(self->random, MILLION) < self->network->loss_percent * (MILLION / 100.0);
}

/* The lag, and up to half as much again. */
static coproto_time travel_time(lossy_path *self) {
    return self->network->lag + (coproto_time)random_below(self->random, (size_t)self->network->lag / 2 + 1);
}

static coproto_time time_to_get_through(lossy_path *self, coproto_time retry) {
    coproto_time waited = 0;
    while (is_lost(self)) {
        waited += retry;
    }
    return waited + travel_time(self);
}

static coproto_time later(coproto_time one, coproto_time other) {
    return one > other ? one : other;
}

/* COPROTO_NEVER if it is lost. */
static coproto_time time_on_the_way(lossy_path *self, const parcel *sent) {
    coproto_time taken = 0;
    if (sent->kind != PARCEL_MESSAGE) {
        for (int left = sent->kind == PARCEL_OPEN ? OPENING_DATAGRAMS : 1; left > 0; left--) {
            taken += time_to_get_through(self, HANDSHAKE_RETRY);
        }
        return taken;
    }
    coproto_time retry = sent->delivery == COPROTO_RELIABLE ? 6 * self->network->lag + MESSAGE_RETRY : 0;
    for (size_t left = 1 + sent->length / DATAGRAM_PAYLOAD; left > 0; left--) {
        taken = later(taken, retry > 0       ? time_to_get_through(self, retry)
                             : is_lost(self) ? COPROTO_NEVER
                                             : travel_time(self));
    }
    return taken;
}

void lossy_path_put(lossy_path *self, parcel sent) {
    coproto_time taken = time_on_the_way(self, &sent);
    if (taken == COPROTO_NEVER) {
        return;
    }
    coproto_time leaves =
        later(sent.sent, sent.kind == PARCEL_CLOSE ? self->last_reliable_due : self->opens_at);
    sent.due = leaves + taken;
    if (sent.delivery == COPROTO_RELIABLE) {
        sent.due = sent.kind == PARCEL_RESET ? sent.due : later(sent.due, self->last_reliable_due);
        self->last_reliable_due = sent.due;
    }
    self->opens_at = sent.kind == PARCEL_OPEN ? sent.due : self->opens_at;
    sent.bytes = memory_copy(sent.bytes, sent.length);
    self->bytes += sent.length;
    LIST_ADD(self->parcels, sent);
    parcel *all = self->parcels.items;
    for (size_t i = self->parcels.count - 1; i > self->taken && all[i - 1].due > sent.due; i--) {
        all[i] = all[i - 1];
        all[i - 1] = sent;
    }
}

coproto_time lossy_path_due(const lossy_path *self) {
    return self->taken < self->parcels.count ? self->parcels.items[self->taken].due : COPROTO_NEVER;
}

parcel lossy_path_take(lossy_path *self) {
    parcel first = self->parcels.items[self->taken++];
    self->bytes -= first.length;
    if (self->taken > self->parcels.count / 2) {
        LIST_DROP(self->parcels, self->taken);
        self->taken = 0;
    }
    return first;
}

void lossy_path_free(lossy_path *self) {
    for (size_t i = self->taken; i < self->parcels.count; i++) {
        free((char *)self->parcels.items[i].bytes);
    }
    free(self->parcels.items);
}
