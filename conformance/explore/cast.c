/* Who is there: arrivals, activations and departures. */
#include "explore/stage.h"

enum {
    MOST_PENDING = 15,    /* SES-1 excuses a relay from 16 on */
    ASSUMED_CAPACITY = 4, /* of a relay whose own is not known */
    LARGEST_CROWD = 64
};

bool actor_is_any(const actor *candidate) {
    return !candidate->is_extra;
}

bool actor_is_playing(const actor *candidate) {
    return candidate->open && candidate->active;
}

bool actor_is_pending(const actor *candidate) {
    return candidate->open && !candidate->active;
}

bool actor_is_safe(const actor *candidate) {
    return candidate->open && candidate->joined && !candidate->touchy;
}

int stage_pick(stage *self, actor_filter *picks) {
    int chosen = -1;
    size_t seen = 0;
    for (unsigned i = 0; i < self->actor_count; i++) {
        if (!self->actors[i].is_extra && picks(&self->actors[i]) && random_one_in(&self->source, ++seen)) {
            chosen = (int)i;
        }
    }
    return chosen;
}

typedef struct {
    unsigned may_be_active, may_be_pending;
} head_count;

static head_count count_heads(const stage *self) {
    head_count heads = {0};
    for (unsigned i = 0; i < self->actor_count; i++) {
        const actor *each = &self->actors[i];
        heads.may_be_active += each->open && (each->active || each->lines > 0) ? each->size : 0;
        heads.may_be_pending += each->open && !each->joined ? each->size : 0;
    }
    return heads;
}

static bool surely_has_room(const stage *self) {
    uint32_t capacity = self->limits->max_players;
    return count_heads(self).may_be_active < (capacity != 0 ? capacity : ASSUMED_CAPACITY);
}

void stage_note_active(stage *self, int who) {
    self->actors[who].active = true;
    self->host = self->host < 0 ? who : self->host;
}

/* Returns the new client, or -1 if the limits leave no room for it. */
static int add_actor(stage *self, move opening, unsigned size) {
    bool joins = opening.kind == MOVE_JOIN;
    bool stays = opening.kind <= MOVE_DIAL;
    if (self->actor_count == STAGE_MOST_ACTORS || size > self->connections_left ||
        count_heads(self).may_be_pending + (stays && !joins ? size : 1) > MOST_PENDING) {
        return -1;
    }
    int who = (int)self->actor_count++;
    self->connections_left -= size;
    self->actors[who] = (actor){.open = stays,
                                .joined = joins,
                                .is_extra = opening.fills || opening.count > 0,
                                .size = size,
                                .lines = joins};
    if (joins) {
        stage_note_active(self, who);
    }
    if (stays && size <= self->shared_address_left) {
        self->shared_address_left -= size;
        opening.address = 1;
    }
    opening.client = (unsigned)who;
    session_add(self->made, opening);
    return who;
}

int stage_join(stage *self) {
    return surely_has_room(self) ? add_actor(self, (move){.kind = MOVE_JOIN}, 1) : -1;
}

void stage_arrive(stage *self) {
    size_t way = random_below(&self->source, 12);
    if (way < (self->odds.cut != 0 ? 3 : 7) && stage_join(self) >= 0) {
        return;
    }
    int who = add_actor(self, (move){.kind = way == 7 ? MOVE_DIAL : MOVE_OPEN}, 1);
    if (who >= 0 && way == 7) {
        /* Its id is not known before its welcome. */
        session_add(self->made, (move){.kind = MOVE_SEND,
                                       .client = (unsigned)who,
                                       .text = "{\"type\":\"hello\",\"protocolVersion\":2}"});
        self->actors[who].lines++;
        self->actors[who].touchy = true;
        stage_note_active(self, who);
    } else if (way < 10) {
        stage_say(self, who, way < 7 ? COPROTO_HELLO : COPROTO_TRANSFORM);
    }
}

void stage_activate_pending(stage *self) {
    int who = stage_pick(self, actor_is_pending);
    stage_say(self, who, stage_chance(self, 2) ? COPROTO_HELLO : COPROTO_TRANSFORM);
}

static void depart(stage *self, int who) {
    actor *leaver = &self->actors[who];
    move parting = {.kind = stage_chance(self, 3) ? MOVE_RESET : MOVE_CLOSE, .client = (unsigned)who};
    if (!leaver->is_extra && leaver->unsent == NULL && stage_chance(self, 5)) {
        /* Most relays end the session for one of these. */
        static char *const LAST_WORDS[] = {"$(pad 70000 a)", "$(pad 70000 a)", "{\"type\":\"disconnect\"}"};
        session_add(self->made, (move){.kind = MOVE_SEND,
                                       .client = parting.client,
                                       .text = RANDOM_OF(&self->source, LAST_WORDS)});
    } else if (!leaver->is_extra && stage_chance(self, 4)) {
        stage_say(self, who, (coproto_type)random_below(&self->source, COPROTO_GAMEPLAY_TYPES));
        self->made->moves.items[self->made->moves.count - 1].races = true;
    }
    session_add(self->made, parting);
    leaver->open = false;
    stage_finish_line(self, who);
    if (self->host == who) {
        /* Most relays number their players upward. */
        self->host = -1;
        for (int i = (int)self->actor_count - 1; i >= 0; i--) {
            self->host = actor_is_playing(&self->actors[i]) ? i : self->host;
        }
    }
}

void stage_leave(stage *self) {
    int who = self->actor_count > 0 ? (int)random_below(&self->source, self->actor_count) : -1;
    if (who >= 0 && self->actors[who].open) {
        depart(self, who);
    }
}

void stage_hand_over(stage *self) {
    if (self->host >= 0) {
        depart(self, self->host);
    }
}

void stage_empty(stage *self) {
    bool spares_pending = stage_chance(self, 2);
    for (int who = 0; who < (int)self->actor_count; who++) {
        if (self->actors[who].open && (self->actors[who].active || !spares_pending)) {
            depart(self, who);
        }
    }
    stage_arrive(self);
    stage_arrive(self);
}

static bool may_be_waiting(const actor *candidate) {
    return candidate->open && !candidate->joined;
}

static void knock_again(stage *self) {
    stage_say(self, stage_pick(self, may_be_waiting), COPROTO_HELLO);
}

/* Leaves up to two slots free, and lets more than that try for them. */
void stage_fill(stage *self) {
    unsigned capacity = self->limits->max_players;
    unsigned short_by = count_heads(self).may_be_active + (unsigned)random_below(&self->source, 3);
    if (capacity == 0 || capacity > LARGEST_CROWD) {
        unsigned size = 6 + (unsigned)random_below(&self->source, 5);
        int crowd = add_actor(self, (move){.kind = MOVE_OPEN, .count = size}, size);
        if (crowd >= 0) {
            session_add(self->made, (move){.kind = MOVE_SEND,
                                           .client = (unsigned)crowd,
                                           .text = "{\"type\":\"hello\",\"protocolVersion\":2}"});
            stage_note_active(self, crowd);
        }
    } else if (short_by < capacity) {
        add_actor(self, (move){.kind = MOVE_JOIN, .count = short_by, .fills = true}, capacity - short_by);
    }
    static void (*const SCRAMBLE[])(stage *) = {stage_arrive, stage_arrive,    stage_arrive,
                                                stage_leave,  stage_hand_over, knock_again};
    for (size_t count = 2 + random_below(&self->source, 8); count > 0; count--) {
        RANDOM_OF(&self->source, SCRAMBLE)(self);
    }
}

void stage_pass_by(stage *self, unsigned count) {
    bool joins = stage_chance(self, 2) && surely_has_room(self);
    add_actor(self, (move){.kind = joins ? MOVE_CHURN : MOVE_PROBE, .count = count}, count);
}

void stage_churn(stage *self) {
    static const unsigned COUNTS[] = {1, 3, 8, 20};
    stage_pass_by(self, RANDOM_OF(&self->source, COUNTS));
}
