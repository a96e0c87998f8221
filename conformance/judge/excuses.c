#include "judge/excuses.h"

#include <stdlib.h>

/* The holder's part in a breach. */
typedef enum {
    RECIPIENT, /* it showed on the holder's connection */
    SUBJECT,   /* it concerns the holder, or its line; such a line must itself be sent within the span */
    NAMED,     /* the packet carries the holder's id */
    OUTSIDE,   /* the holder is no client: a player that the transcript lacks, or its clock */
    BYSTANDER, /* it showed on another client's connection */
    ANY_PART   /* the holder may have changed what all clients share */
} part;

typedef struct {
    part holder;
    symptom_set any_of;
    symptom_set turning_on; /* one of these is needed too, if there are any */
} cover;

enum {
    MOST_COVERS = 2,
    /* How a packet can look if the line that it is a copy of is not known. */
    UNEXPLAINED = SYMPTOM_INVENTED | SYMPTOM_CHANGED | SYMPTOM_NOT_REJECTED | SYMPTOM_OUT_OF_ORDER |
                  SYMPTOM_WRONG_RECIPIENT | SYMPTOM_WRONG_ID,
    OUT_OF_DATE = SYMPTOM_OUT_OF_ORDER | SYMPTOM_WRONG_RECIPIENT | SYMPTOM_WRONG_HOST,
    NOT_SENT = SYMPTOM_NO_COPY | SYMPTOM_NO_NOTICE
};

/* clang-format off */
static const struct {
    cover covers[MOST_COVERS];
    bool is_legal; /* a rule allows what it covers, so that is judged, and not counted */
} KINDS[EXCUSE_KINDS] = {
    [EXCUSE_FLOOD]            = {{{RECIPIENT, SYMPTOM_CLOSE, 0}}, .is_legal = true},
    [EXCUSE_ASKED_TO_LEAVE]   = {{{RECIPIENT, SYMPTOM_CLOSE, 0}}, .is_legal = true},
    [EXCUSE_RELAY_FULL]       = {{{RECIPIENT, SYMPTOM_CLOSE, 0}}, .is_legal = true},
    [EXCUSE_OVERSIZED_LINE]   = {{{RECIPIENT, SYMPTOM_CLOSE, 0}}, .is_legal = true},
    [EXCUSE_REJECTED_LINE]    = {{{RECIPIENT, SYMPTOM_CLOSE, 0}}, .is_legal = true},
    [EXCUSE_OPERATOR]         = {{{RECIPIENT, SYMPTOM_CLIENT_CONDUCT, SYMPTOM_BY_GAME}}, .is_legal = true},

    [EXCUSE_STALLED]          = {.covers = {{RECIPIENT, SYMPTOMS_OF_ABSENCE | SYMPTOM_CLOSE, 0}}},
    [EXCUSE_PAST_RATE]        = {.covers = {{SUBJECT, SYMPTOM_NO_COPY, SYMPTOM_BY_RATE}}},
    [EXCUSE_UNREAD_BYTES]     = {.covers = {{RECIPIENT, NOT_SENT, 0}}},
    [EXCUSE_UNSEEN_CLOSE]     = {.covers = {{RECIPIENT, SYMPTOM_NO_CLOSE | SYMPTOM_NO_COPY, 0}, {SUBJECT, SYMPTOM_NO_COPY, 0}}},
    [EXCUSE_CUT_OFF]          = {.covers = {{RECIPIENT, SYMPTOM_NO_COPY, 0}}},
    [EXCUSE_UNKNOWN_LINE]     = {.covers = {{NAMED, UNEXPLAINED, 0}}},
    [EXCUSE_UNKNOWN_LATEST]   = {.covers = {{NAMED, UNEXPLAINED, SYMPTOM_AS_CATCH_UP}}},
    [EXCUSE_UNKNOWN_SEQUENCE] = {.covers = {{SUBJECT, SYMPTOM_NO_COPY, SYMPTOM_BY_SEQUENCE}}},
    [EXCUSE_LONG_BEHIND]      = {.covers = {{RECIPIENT, UNEXPLAINED | SYMPTOM_WRONG_HOST | SYMPTOM_WRONG_SESSION, 0}}},
    [EXCUSE_EARLIER_CACHE]    = {.covers = {{OUTSIDE, UNEXPLAINED | SYMPTOM_WRONG_HOST, SYMPTOM_AS_CATCH_UP}}},
    [EXCUSE_OUTSIDER]         = {.covers = {{OUTSIDE, UNEXPLAINED | SYMPTOM_WRONG_HOST | SYMPTOM_WRONG_SESSION,
                                             SYMPTOM_BY_OUTSIDER}}},
    [EXCUSE_CLOCK_JUMP]       = {.covers = {{OUTSIDE, NOT_SENT | SYMPTOM_OVER_LIMIT, 0},
                                            {OUTSIDE, OUT_OF_DATE, SYMPTOM_BY_DELAY}}},
    [EXCUSE_TIMERS_UNKNOWN]   = {.covers = {{OUTSIDE, SYMPTOM_CLOSE | SYMPTOM_NO_CLOSE, SYMPTOM_BY_TIMER}}},

    [EXCUSE_SHOULD_TAKE_LINE] = {.covers = {{RECIPIENT, SYMPTOM_CLOSE, 0}}},
    [EXCUSE_BLOCKED_RELAY]    = {.covers = {{ANY_PART, SYMPTOMS_OF_ABSENCE | OUT_OF_DATE, SYMPTOM_BY_DELAY}}},
    [EXCUSE_HELLO_SCOPE]      = {.covers = {{RECIPIENT, SYMPTOM_WRONG_RECIPIENT | SYMPTOM_OUT_OF_ORDER, SYMPTOM_BY_SCOPE},
                                            {SUBJECT, SYMPTOM_WRONG_RECIPIENT | SYMPTOM_NOT_REJECTED | SYMPTOM_WRONG_HOST | NOT_SENT,
                                             SYMPTOM_BY_SENDERS_SCOPE}}},
    [EXCUSE_HELLO_SEQUENCE]   = {.covers = {{SUBJECT, SYMPTOM_NOT_REJECTED, SYMPTOM_BY_SEQUENCE}}},
    [EXCUSE_HELLO_ID]         = {.covers = {{SUBJECT, SYMPTOM_WRONG_ID, SYMPTOM_BY_NEW_ID}}},
    [EXCUSE_HELLO_OF_HOST]    = {.covers = {{ANY_PART, SYMPTOM_WRONG_HOST | NOT_SENT, SYMPTOM_BY_HOST}}},
    [EXCUSE_HELLO_OF_OTHER]   = {.covers = {{SUBJECT, SYMPTOM_WRONG_HOST, SYMPTOM_BY_HOST},
                                  {ANY_PART, SYMPTOM_WRONG_HOST | NOT_SENT, SYMPTOM_BY_ELECTION}}},
    [EXCUSE_HELLO_SLOT]       = {.covers = {{BYSTANDER, SYMPTOM_NO_NOTICE | SYMPTOM_CLOSE, SYMPTOM_BY_CAPACITY}}},
};
/* clang-format on */

static excuse_lists *lists_of(judge *self, client *holder) {
    return holder != NULL ? &holder->excuses : &self->outside_excuses;
}

static excuse *last_of(const excuse_lists *lists, excuse_kind kind, const coproto_descriptor *type) {
    for (size_t i = lists->of_kind[kind].count; i-- > 0;) {
        if (lists->of_kind[kind].items[i].only_type == type) {
            return &lists->of_kind[kind].items[i];
        }
    }
    return NULL;
}

void excuse_grant(judge *self, client *holder, excuse granted) {
    excuse_lists *lists = lists_of(self, holder);
    excuse *last = last_of(lists, granted.kind, granted.only_type);
    granted.renewed = self->now;
    granted.place = self->place;
    if (last == NULL || last->during.latest < granted.during.earliest) {
        LIST_ADD(lists->of_kind[granted.kind], granted);
        return;
    }
    granted.during = (time_span){earlier(last->during.earliest, granted.during.earliest),
                                 later(last->during.latest, granted.during.latest)};
    *last = granted;
}

/* Earlier ones of its kind and type have ended already, or it would have prolonged them. */
void excuse_end(judge *self, client *holder, excuse_kind kind, const coproto_descriptor *type,
                coproto_time caused_before, coproto_time until) {
    excuse *last = last_of(lists_of(self, holder), kind, type);
    if (last != NULL && last->renewed < caused_before) {
        last->during.latest = earlier(last->during.latest, until);
    }
}

void excuses_forget(excuse_lists *lists, coproto_time ended_before) {
    for (int kind = 0; kind < EXCUSE_KINDS; kind++) {
        excuse *all = lists->of_kind[kind].items;
        size_t kept = 0;
        for (size_t i = 0; i < lists->of_kind[kind].count; i++) {
            if (all[i].during.latest >= ended_before) {
                all[kept++] = all[i];
            }
        }
        lists->of_kind[kind].count = kept;
    }
}

void excuses_free(excuse_lists *lists) {
    for (int kind = 0; kind < EXCUSE_KINDS; kind++) {
        free(lists->of_kind[kind].items);
    }
}

static excuse *held_during(const excuse_lists *lists, excuse_kind kind, const sighting *seen,
                           time_span when) {
    for (size_t i = lists->of_kind[kind].count; i-- > 0;) {
        excuse *each = &lists->of_kind[kind].items[i];
        bool fits_type = each->only_type == NULL || each->only_type == seen->type;
        if (fits_type &&
            later(each->during.earliest, when.earliest) <= earlier(each->during.latest, when.latest)) {
            return each;
        }
    }
    return NULL;
}

static excuse *held_by(judge *self, part holder, excuse_kind kind, const sighting *seen) {
    if (holder == RECIPIENT || holder == OUTSIDE) {
        return held_during(lists_of(self, holder == OUTSIDE ? NULL : seen->at), kind, seen, seen->when);
    }
    if (holder == SUBJECT) {
        time_span when = seen->line_sent != 0 ? (time_span){seen->line_sent, seen->line_sent} : seen->when;
        return seen->about != NULL ? held_during(&seen->about->excuses, kind, seen, when) : NULL;
    }
    FOR_EACH_CLIENT(self, each) {
        bool has_part = holder == NAMED ? each->id != 0 && each->id == seen->player_id
                                        : holder == ANY_PART || each != seen->at;
        excuse *held = has_part ? held_during(&each->excuses, kind, seen, seen->when) : NULL;
        if (held != NULL) {
            return held;
        }
    }
    return NULL;
}

static excuse *covering(judge *self, excuse_kind kind, const sighting *seen) {
    excuse *held = NULL;
    for (const cover *each = KINDS[kind].covers; held == NULL && each < KINDS[kind].covers + MOST_COVERS;
         each++) {
        bool fits = (seen->symptoms & each->any_of) != 0 &&
                    (each->turning_on == 0 || (seen->symptoms & each->turning_on) != 0);
        held = fits ? held_by(self, each->holder, kind, seen) : NULL;
    }
    return held;
}

const excuse *excuse_for(judge *self, const sighting *seen) {
    excuse *held = NULL;
    for (excuse_kind kind = 0; held == NULL && kind < EXCUSE_KINDS; kind++) {
        held = covering(self, kind, seen);
    }
    return held;
}

coproto_time excused_since(judge *self, const sighting *seen) {
    coproto_time since = NEVER;
    for (excuse_kind kind = 0; kind < EXCUSE_KINDS; kind++) {
        const excuse *held = covering(self, kind, seen);
        since = held != NULL ? earlier(since, held->during.earliest) : since;
    }
    return since;
}

void excuse_note_use(judge *self, const excuse *used, const sighting *seen) {
    /* A close is no packet. */
    if (excuse_prevents_finding(used) && !KINDS[used->kind].is_legal &&
        (seen->symptoms & (SYMPTOM_CLOSE | SYMPTOM_NO_CLOSE)) == 0) {
        self->verdict.unjudged.packets[used->reason]++;
    }
}

void excuse_silence(judge *self, client *recipient) {
    coproto_time first_due = recipient->last_alive + self->settings.deadline;
    if (self->settings.real_traffic && first_due < self->now) {
        excuse_grant(
            self, recipient,
            (excuse){.kind = EXCUSE_CUT_OFF, .during = {first_due, self->now}, .reason = NOT_JUDGED_CUT_OFF});
    }
}
