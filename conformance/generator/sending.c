#include "generator/sending.h"

#include "dialect/hello.h"
#include "generator/line_damage.h"
#include "generator/packets.h"

#include <stdlib.h>
#include <string.h>

void sending_add_move(generation *self, move_kind kind, int who, char *line) {
    session_add(self->made, (move){.kind = kind,
                                   .client = (unsigned)who,
                                   .text = line,
                                   .races = kind == MOVE_SEND && generation_chance(self, self->odds.racing)});
}

void sending_finish_line(generation *self, int who) {
    participant *sender = &self->participants[who];
    if (sender->unsent != NULL && sender->open) {
        sending_add_move(self, MOVE_SEND, who, sender->unsent);
    }
    free(sender->unsent);
    sender->unsent = NULL;
}

static void add_profile_members(text *hello) {
    hello->length = (size_t)(strrchr(hello->bytes, '}') - hello->bytes);
    text_add_string(hello, "$(hello)}");
}

static void compose(generation *self, int who, coproto_type type, text *line) {
    participant *sender = &self->participants[who];
    draft packet = {0};
    packets_draft(self, who, type, &packet);
    size_t oddity = generation_chance(self, self->odds.odd) ? 1 + random_below(&self->source, 6) : 0;
    if (oddity == 1 || oddity == 2) {
        draft_near_miss(&packet, &self->source);
    }
    if (generation_chance(self, self->odds.unknown_member)) {
        sender->may_be_closed |= !draft_add_unknown_member(&packet, &self->source);
    }
    draft_finish(&packet, line, generation_chance(self, self->odds.spelled) ? &self->source : NULL);
    if (type == COPROTO_HELLO && hello_is_declared() && oddity < 3) {
        add_profile_members(line);
    }
    if (oddity == 3) {
        line_garble(line, &self->source);
    } else if (oddity > 3) {
        line_mutate(line, &self->source);
    } else if (oddity == 0 && line->length < 2000 && !sender->may_be_closed &&
               generation_chance(self, self->odds.lengthened)) {
        sender->may_be_closed |= !line_lengthen(line, &self->source);
        sender->lines += 2;
    }
    bool is_foreign = type == COPROTO_UNKNOWN_TYPE || !coproto_describe(type)->client_sends;
    sender->may_be_closed |= oddity != 0 || is_foreign || !sender->joined;
    sender->lines++;
    if (oddity == 0 && (type == COPROTO_TRANSFORM || type == COPROTO_HELLO)) {
        participant_note_active(self, who);
    }
}

void sending_add_packet(generation *self, int who, coproto_type type) {
    if (who < 0 || self->participants[who].lines + SPARE_LINES > self->limits->packet_rate) {
        return;
    }
    participant *sender = &self->participants[who];
    sending_finish_line(self, who);
    /* Only a whole line can be sent to a client that may have been closed. */
    bool may_cut = !sender->may_be_closed;
    text line = {0};
    compose(self, who, type, &line);
    if (generation_chance(self, self->odds.cut * (type == COPROTO_HELLO ? 1 : 2)) &&
        strstr(line.bytes, "$(pad") == NULL) {
        draft second = {0};
        packets_draft(self, who, COPROTO_TRANSFORM, &second);
        text_add_string(&line, "\n");
        draft_finish(&second, &line, NULL);
        sender->lines++;
    }
    size_t cut = may_cut && generation_chance(self, self->odds.cut) ? line_pick_cut(&line, &self->source) : 0;
    if (cut > 0) {
        sender->unsent = string_printf("%s", line.bytes + cut);
        /* Padding fills the part that it is in, so the whole gets longer. */
        sender->may_be_closed |= strstr(line.bytes, "$(pad") != NULL;
        line.bytes[cut] = '\0';
    }
    sending_add_move(self, cut > 0 ? MOVE_SEND_PART : MOVE_SEND, who, line.bytes);
    if (cut > 0 && generation_chance(self, 2)) {
        sending_finish_line(self, who);
    }
    text_free(&line);
}
