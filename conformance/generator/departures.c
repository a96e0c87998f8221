#include "generator/departures.h"

#include "generator/arrivals.h"
#include "generator/sending.h"

static void depart(generation *self, int who) {
    participant *leaver = &self->participants[who];
    move parting = {.kind = generation_chance(self, 3) ? MOVE_RESET : MOVE_CLOSE, .client = (unsigned)who};
    if (!leaver->is_group && leaver->unsent == NULL && generation_chance(self, 5)) {
        /* Most relays end the session for one of these. */
        static char *const LAST_WORDS[] = {"$(pad 70000 a)", "$(pad 70000 a)", "{\"type\":\"disconnect\"}"};
        session_add(self->made, (move){.kind = MOVE_SEND,
                                       .client = parting.client,
                                       .text = RANDOM_OF(&self->source, LAST_WORDS)});
    } else if (!leaver->is_group && generation_chance(self, 4)) {
        sending_add_packet(self, who, (coproto_type)random_below(&self->source, COPROTO_GAMEPLAY_TYPES));
        self->made->moves.items[self->made->moves.count - 1].races = true;
    }
    session_add(self->made, parting);
    leaver->open = false;
    sending_finish_line(self, who);
    if (self->host == who) {
        /* Most relays number their players upward. */
        self->host = -1;
        for (int i = (int)self->participant_count - 1; i >= 0; i--) {
            self->host = participant_is_playing(&self->participants[i]) ? i : self->host;
        }
    }
}

void departures_of_one(generation *self) {
    int who = self->participant_count > 0 ? (int)random_below(&self->source, self->participant_count) : -1;
    if (who >= 0 && self->participants[who].open) {
        depart(self, who);
    }
}

void departures_of_host(generation *self) {
    if (self->host >= 0) {
        depart(self, self->host);
    }
}

void departures_of_all(generation *self) {
    bool spares_pending = generation_chance(self, 2);
    for (int who = 0; who < (int)self->participant_count; who++) {
        if (self->participants[who].open && (self->participants[who].active || !spares_pending)) {
            depart(self, who);
        }
    }
    arrivals_add_one(self);
    arrivals_add_one(self);
}
