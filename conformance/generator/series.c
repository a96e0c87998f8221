#include "generator/series.h"

#include "generator/arrivals.h"
#include "generator/sending.h"

#include <stdlib.h>

enum { MOST_SENDERS = 5, SPOILT_PACKETS = 8 };

/* Brings the client to where all its hits, or those on it, must be forwarded. */
static void move_to_common_cell(generation *self, int who) {
    participant *mover = &self->participants[who];
    sending_finish_line(self, who);
    mover->at = (place){.cell = 0x3C};
    mover->lines++;
    sending_add_move(
        self, MOVE_SEND, who,
        "{\"type\":\"transform\",\"x\":0,\"y\":0,\"z\":$n,\"angleZ\":0,\"cellId\":\"0000003C\"}");
}

void series_burst(generation *self) {
    int who = participant_pick(self, participant_is_safe);
    who = who >= 0 ? who : arrivals_join(self);
    int target = participant_pick(self, participant_is_playing);
    if (who < 0 || self->participants[who].lines + 2 * SPARE_LINES > self->limits->packet_rate ||
        self->participants[target].lines + SPARE_LINES > self->limits->packet_rate) {
        return;
    }
    participant *sender = &self->participants[who];
    sending_finish_line(self, who);
    unsigned most = self->limits->packet_rate - sender->lines - SPARE_LINES;
    most = most < 200 ? most : 200;
    move burst = {
        .kind = MOVE_BURST, .client = (unsigned)who, .count = generation_chance(self, 4) ? most / 2 : most};
    if (who == self->host) {
        burst.text = string_printf("{\"type\":\"worldState\",\"gameHour\":12,\"gameDaysPassed\":$n}");
    } else {
        move_to_common_cell(self, who);
        move_to_common_cell(self, target);
        burst.text = string_printf(
            "{\"type\":\"combatHit\",\"targetPlayerId\":@%d,\"sequence\":$(%u+$i),\"damage\":10}", target,
            sender->sequence);
        sender->sequence += burst.count;
    }
    sender->lines += burst.count;
    session_add(self->made, burst);
    free(burst.text);
}

static void send_each_type(generation *self, int who, bool with_scope) {
    for (coproto_type type = 0; (int)type < COPROTO_GAMEPLAY_TYPES; type++) {
        const coproto_descriptor *descriptor = coproto_describe(type);
        bool is_allowed = descriptor->sender != COPROTO_SENT_BY_HOST || who == self->host;
        if (descriptor->sets_scope ? with_scope : is_allowed || generation_chance(self, 3)) {
            sending_add_packet(self, who, type);
        }
    }
}

void series_from_everyone(generation *self) {
    generation_odds usual = self->odds;
    self->odds = (generation_odds){.racing = generation_chance(self, 4) ? 0 : 1};
    self->stands_still = true;
    size_t first = self->made->moves.count;
    bool with_transforms = generation_chance(self, 2);
    for (int who = 0, senders = 0; who < (int)self->participant_count && senders < MOST_SENDERS; who++) {
        const participant *each = &self->participants[who];
        if (participant_is_playing(each) && !each->is_group) {
            senders++;
            send_each_type(self, who, with_transforms && each->at.cell != 0);
        }
    }
    if (self->made->moves.count > first) {
        self->made->moves.items[self->made->moves.count - 1].races = false;
    }
    self->stands_still = false;
    self->odds = usual;
}

void series_spoilt(generation *self) {
    int pending = generation_chance(self, 3) ? participant_pick(self, participant_is_pending) : -1;
    int who = pending >= 0 ? pending : self->host;
    int witness = who >= 0 && !self->participants[who].is_group ? arrivals_join(self) : -1;
    if (witness < 0 || self->participants[who].lines + 2 * SPARE_LINES > self->limits->packet_rate) {
        return;
    }
    if (pending < 0) {
        move_to_common_cell(self, who);
    }
    generation_odds usual = self->odds;
    self->odds = (generation_odds){.odd = 1, .racing = 1};
    self->fixed_target = witness;
    coproto_type type = (coproto_type)random_below(&self->source, COPROTO_GAMEPLAY_TYPES);
    for (int count = 0; count < SPOILT_PACKETS; count++) {
        sending_add_packet(self, who, type);
    }
    self->made->moves.items[self->made->moves.count - 1].races = false;
    self->fixed_target = -1;
    self->odds = usual;
}
