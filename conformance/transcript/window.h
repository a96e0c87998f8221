/* The part of a capture that a cut is about. What the cut has before and after it only gives the context. */
#ifndef TRANSCRIPT_WINDOW_H
#define TRANSCRIPT_WINDOW_H

#include "transcript/transcript.h"

/* For this long before the window, a cut has all that the clients sent. That outlasts any deadline. */
#define WINDOW_LEAD_IN (5 * COPROTO_SECOND)

enum { REMEMBERED_IDS = 256 };

/* Zeroed, it is the whole capture. */
typedef struct {
    coproto_time from, until; /* the second is 0 for no end */
    bool lacks_players;       /* the relay had some that the cut does not show, or its host is not known */
    uint32_t former_ids[REMEMBERED_IDS]; /* the latest that were given out before the lead-in, and zeros */
} judged_window;

static inline bool window_has(const judged_window *window, coproto_time moment) {
    return moment >= window->from && (window->until == 0 || moment <= window->until);
}

/* The part of the window that is between the two times too. */
static inline judged_window window_within(judged_window window, coproto_time from, coproto_time until) {
    window.from = from > window.from ? from : window.from;
    window.until = window.until == 0 || (until != 0 && until < window.until) ? until : window.until;
    return window;
}

/* What was known of a connection when a cut's lead-in began. It is the bytes of an EVENT_STANDING. */
typedef struct {
    uint32_t id; /* 0 if it has had no welcome */
    bool is_active, is_host, may_think_it_is_host;
    double used_sequence,
        forwarded_sequence; /* of its hits: the highest that may count, and the last that did */
} client_standing;

#endif
