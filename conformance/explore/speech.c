/* How a packet gets onto the wire: whole or cut, alone or with others, sound or spoilt. */
#include "explore/stage.h"

#include <stdlib.h>
#include <string.h>

enum {
    SPARE_LINES = 4, /* kept under the packet rate, for texts that hold an LF */
    MOST_CALLED = 5,
    HECKLES = 8
};

static void add_move(stage *self, move_kind kind, int who, char *line) {
    session_add(self->made, (move){.kind = kind,
                                   .client = (unsigned)who,
                                   .text = line,
                                   .races = kind == MOVE_SEND && stage_chance(self, self->odds.racing)});
}

void stage_finish_line(stage *self, int who) {
    actor *speaker = &self->actors[who];
    if (speaker->unsent != NULL && speaker->open) {
        add_move(self, MOVE_SEND, who, speaker->unsent);
    }
    free(speaker->unsent);
    speaker->unsent = NULL;
}

static void compose(stage *self, int who, coproto_type type, text *line) {
    actor *speaker = &self->actors[who];
    draft packet = {0};
    stage_draft(self, who, type, &packet);
    size_t oddity = stage_chance(self, self->odds.odd) ? 1 + random_below(&self->source, 6) : 0;
    if (oddity == 1 || oddity == 2) {
        draft_near_miss(&packet, &self->source);
    }
    if (stage_chance(self, self->odds.stranger)) {
        speaker->touchy |= !draft_add_stranger(&packet, &self->source);
    }
    draft_finish(&packet, line, stage_chance(self, self->odds.spelled) ? &self->source : NULL);
    if (oddity == 3) {
        line_garble(line, &self->source);
    } else if (oddity > 3) {
        line_mutate(line, &self->source);
    } else if (oddity == 0 && line->length < 2000 && !speaker->touchy &&
               stage_chance(self, self->odds.lengthened)) {
        speaker->touchy |= !line_lengthen(line, &self->source);
        speaker->lines += 2;
    }
    speaker->touchy |= oddity != 0 || type > COPROTO_KEEP_ALIVE || !speaker->joined;
    speaker->lines++;
    if (oddity == 0 && (type == COPROTO_TRANSFORM || type == COPROTO_HELLO)) {
        stage_note_active(self, who);
    }
}

void stage_say(stage *self, int who, coproto_type type) {
    if (who < 0 || self->actors[who].lines + SPARE_LINES > self->limits->packet_rate) {
        return;
    }
    actor *speaker = &self->actors[who];
    stage_finish_line(self, who);
    /* Only a whole line can be sent to a client that may have been closed. */
    bool may_cut = !speaker->touchy;
    text line = {0};
    compose(self, who, type, &line);
    if (stage_chance(self, self->odds.cut * (type == COPROTO_HELLO ? 1 : 2)) &&
        strstr(line.bytes, "$(pad") == NULL) {
        draft second = {0};
        stage_draft(self, who, COPROTO_TRANSFORM, &second);
        text_add_string(&line, "\n");
        draft_finish(&second, &line, NULL);
        speaker->lines++;
    }
    size_t cut = may_cut && stage_chance(self, self->odds.cut) ? line_pick_cut(&line, &self->source) : 0;
    if (cut > 0) {
        speaker->unsent = string_printf("%s", line.bytes + cut);
        /* Padding fills the part that it is in, so the whole gets longer. */
        speaker->touchy |= strstr(line.bytes, "$(pad") != NULL;
        line.bytes[cut] = '\0';
    }
    add_move(self, cut > 0 ? MOVE_SEND_PART : MOVE_SEND, who, line.bytes);
    if (cut > 0 && stage_chance(self, 2)) {
        stage_finish_line(self, who);
    }
    text_free(&line);
}

/* Brings the client to where all its hits, or those on it, must be forwarded. */
static void meet(stage *self, int who) {
    actor *walker = &self->actors[who];
    stage_finish_line(self, who);
    walker->at = (place){.cell = 0x3C};
    walker->lines++;
    add_move(self, MOVE_SEND, who,
             "{\"type\":\"transform\",\"x\":0,\"y\":0,\"z\":$n,\"angleZ\":0,\"cellId\":\"0000003C\"}");
}

void stage_burst(stage *self) {
    int who = stage_pick(self, actor_is_safe);
    who = who >= 0 ? who : stage_join(self);
    int target = stage_pick(self, actor_is_playing);
    if (who < 0 || self->actors[who].lines + 2 * SPARE_LINES > self->limits->packet_rate ||
        self->actors[target].lines + SPARE_LINES > self->limits->packet_rate) {
        return;
    }
    actor *speaker = &self->actors[who];
    stage_finish_line(self, who);
    unsigned most = self->limits->packet_rate - speaker->lines - SPARE_LINES;
    most = most < 200 ? most : 200;
    move burst = {
        .kind = MOVE_BURST, .client = (unsigned)who, .count = stage_chance(self, 4) ? most / 2 : most};
    if (who == self->host) {
        burst.text = string_printf("{\"type\":\"worldState\",\"gameHour\":12,\"gameDaysPassed\":$n}");
    } else {
        meet(self, who);
        meet(self, target);
        burst.text = string_printf(
            "{\"type\":\"combatHit\",\"targetPlayerId\":@%d,\"sequence\":$(%u+$i),\"damage\":10}", target,
            speaker->sequence);
        speaker->sequence += burst.count;
    }
    speaker->lines += burst.count;
    session_add(self->made, burst);
    free(burst.text);
}

void stage_roll_call(stage *self) {
    stage_odds usual = self->odds;
    self->odds = (stage_odds){.racing = stage_chance(self, 4) ? 0 : 1};
    self->stands_still = true;
    size_t first = self->made->moves.count;
    bool with_transforms = stage_chance(self, 2);
    for (int who = 0, called = 0; who < (int)self->actor_count && called < MOST_CALLED; who++) {
        const actor *each = &self->actors[who];
        if (actor_is_playing(each) && !each->is_extra) {
            called++;
            stage_say(self, with_transforms && each->at.cell != 0 ? who : -1, COPROTO_TRANSFORM);
            stage_say(self, who, COPROTO_COMBAT_HIT);
            stage_say(self, who == self->host || stage_chance(self, 3) ? who : -1, COPROTO_WORLD_STATE);
            stage_say(self, who == self->host ? who : -1, COPROTO_NPC_STATE);
        }
    }
    if (self->made->moves.count > first) {
        self->made->moves.items[self->made->moves.count - 1].races = false;
    }
    self->stands_still = false;
    self->odds = usual;
}

void stage_heckle(stage *self) {
    int pending = stage_chance(self, 3) ? stage_pick(self, actor_is_pending) : -1;
    int who = pending >= 0 ? pending : self->host;
    int witness = who >= 0 && !self->actors[who].is_extra ? stage_join(self) : -1;
    if (witness < 0 || self->actors[who].lines + 2 * SPARE_LINES > self->limits->packet_rate) {
        return;
    }
    if (pending < 0) {
        meet(self, who);
    }
    stage_odds usual = self->odds;
    self->odds = (stage_odds){.odd = 1, .racing = 1};
    self->victim = witness;
    coproto_type type = (coproto_type)random_below(&self->source, COPROTO_GAMEPLAY_TYPES);
    for (int count = 0; count < HECKLES; count++) {
        stage_say(self, who, type);
    }
    self->made->moves.items[self->made->moves.count - 1].races = false;
    self->victim = -1;
    self->odds = usual;
}
