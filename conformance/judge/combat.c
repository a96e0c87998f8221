#include "judge/combat.h"

#include "judge/excuses.h"
#include "judge/interest.h"
#include "judge/lines.h"

#include <math.h>

/* O-15: a relay that compares sequences as serial numbers takes a jump this large either way. */
#define HALF_RANGE 2147483648.0

static double sequence_of(const sent_line *hit) {
    return hit->members.value[COPROTO_SEQUENCE];
}

static bool may_follow(double earlier_sequence, double later_sequence) {
    return later_sequence > earlier_sequence || earlier_sequence - later_sequence >= HALF_RANGE;
}

/* Copies for different targets can arrive in any order, so the hit has to fit in on both sides. */
static bool is_in_sequence(const delivery *route) {
    const client *sender = route->sender;
    const sent_line *hit = route->sent;
    if (sender->last_forwarded_hit <= sender->unknown_line_at) {
        return true;
    }
    if (sender->last_forwarded_hit < hit->sent) {
        return may_follow(sender->last_forwarded_sequence, sequence_of(hit));
    }
    const stream *hits = &sender->streams[COPROTO_COMBAT_HIT];
    for (size_t position = route->position + 1; position < stream_end(hits); position++) {
        if (stream_at(hits, position)->witnessed) {
            return may_follow(sequence_of(hit), sequence_of(stream_at(hits, position)));
        }
    }
    return true;
}

breach combat_breach(judge *self, const delivery *route, time_span during) {
    const sent_line *hit = route->sent;
    if (route->sender->id != 0 && line_is_aimed_at(hit, route->sender)) {
        bool is_plain = !coproto_record_is(&hit->members, COPROTO_TARGET_PLAYER_ID, COPROTO_IS_FLAWED);
        return BREACH(is_plain ? SYMPTOM_NEVER_LEGAL : SYMPTOM_NOT_REJECTED,
                      "got a hit that @ had aimed at itself", COPROTO_CMB_5);
    }
    if (!line_is_aimed_at(hit, route->recipient) || route->recipient == route->sender) {
        return BREACH(SYMPTOM_WRONG_RECIPIENT, "got a hit that @ had aimed at another", COPROTO_CMB_1,
                      COPROTO_CMB_6);
    }
    if (route->recipient->activation.active.earliest > during.latest) {
        return BREACH(SYMPTOM_WRONG_RECIPIENT, "got a hit that @ had sent before it was active",
                      COPROTO_CMB_6);
    }
    /* A sequence that is out of range is CMB-8's to judge. */
    if (!coproto_record_is(&hit->members, COPROTO_SEQUENCE, COPROTO_IS_FLAWED) && !is_in_sequence(route)) {
        return BREACH(SYMPTOM_NOT_REJECTED | SYMPTOM_BY_SEQUENCE,
                      "got a hit of @ whose sequence is not above the last forwarded one", COPROTO_CMB_3);
    }
    relevance found = interest_of_sender(self, route->sender, hit, route->recipient, during, MAYBE);
    if (found.relevant == NO) {
        return BREACH(SYMPTOM_WRONG_RECIPIENT | SYMPTOM_BY_SCOPE | SYMPTOM_BY_SENDERS_SCOPE,
                      "got a hit of @, which it is not relevant to", COPROTO_CMB_7, COPROTO_INT_5,
                      COPROTO_INT_3);
    }
    if (found.reason == COPROTO_O_15) {
        note_choice(self, CHOICE_FORWARDS_UNSCOPED_HIT);
    }
    return NO_BREACH;
}

static void add_to_history(sequence_history *history, const sent_line *hit) {
    bool malformed = hit->members.fate >= COPROTO_SHOULD_REJECT && !hit->witnessed;
    /* There is no telling what a relay made of a sequence that is no plain number. */
    bool garbled = coproto_record_is(&hit->members, COPROTO_SEQUENCE, COPROTO_IS_GIVEN) &&
                   !coproto_record_has(&hit->members, COPROTO_SEQUENCE);
    if (hit->witnessed && !garbled) {
        /* The relay took this one as new, so no garbled one counts for more. */
        history->used = isinf(history->used) ? 0 : history->used;
        history->malformed = isinf(history->malformed) ? 0 : history->malformed;
    }
    double *highest = malformed ? &history->malformed : &history->used;
    *highest = fmax(*highest, garbled ? HUGE_VAL : ceil(sequence_of(hit)));
    if (hit->witnessed) {
        history->forwarded = sequence_of(hit);
    }
}

static sequence_history history_before(const client *sender, size_t position) {
    const stream *hits = &sender->streams[COPROTO_COMBAT_HIT];
    sequence_history history = sender->retired_hits;
    for (size_t earlier_one = hits->unjudged; earlier_one < position; earlier_one++) {
        add_to_history(&history, stream_at(hits, earlier_one));
    }
    return history;
}

sequence_history combat_history(const client *sender) {
    return history_before(sender, stream_end(&sender->streams[COPROTO_COMBAT_HIT]));
}

breach combat_absence(judge *self, const delivery *route, time_span during) {
    const sent_line *hit = route->sent;
    const client *sender = route->sender;
    sequence_history history = history_before(sender, route->position);
    double sequence = sequence_of(hit);
    note_exercised(self, rule_if(sequence <= history.forwarded, COPROTO_CMB_3));
    if (sequence <= history.used || sequence - history.forwarded >= HALF_RANGE) {
        return NO_BREACH;
    }
    relevance found = interest_of_sender(self, sender, hit, route->recipient, during, MAYBE);
    note_exercised(self, rule_if(found.relevant == NO, COPROTO_CMB_7));
    if (found.relevant != YES) {
        return NO_BREACH;
    }
    const symptom_set lost = SYMPTOM_NO_COPY | SYMPTOM_BY_SEQUENCE | SYMPTOM_BY_SENDERS_SCOPE;
    if (sequence <= history.malformed) {
        return BREACH(lost, "did not get a hit of @ whose sequence only a malformed hit had used",
                      COPROTO_CMB_8);
    }
    bool skips = sequence != history.forwarded + 1 || history.forwarded == 0;
    return BREACH(lost, "did not get a valid hit of @", rule_if(found.reason != COPROTO_INT_1, COPROTO_CMB_7),
                  rule_if(skips && self->had_hit, COPROTO_CMB_4), COPROTO_CMB_1, COPROTO_CMB_4, COPROTO_CMB_7,
                  found.reason, found.other_reason, COPROTO_INT_5);
}

void combat_note_forwarded(judge *self, client *sender, const sent_line *hit) {
    self->had_hit = true;
    excuse_end(self, sender, EXCUSE_UNKNOWN_SEQUENCE, NULL, hit->sent, hit->sent);
    excuse_end(self, sender, EXCUSE_HELLO_SEQUENCE, NULL, hit->sent, hit->sent);
    if (hit->sent > sender->last_forwarded_hit) {
        sender->last_forwarded_hit = hit->sent;
        sender->last_forwarded_sequence = sequence_of(hit);
    }
}

void combat_retire(client *sender, const sent_line *hit) {
    add_to_history(&sender->retired_hits, hit);
}
