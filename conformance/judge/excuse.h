/* An excuse keeps certain symptoms of one client, in one span of time, from being a broken MUST. The table
 * in excuses.c says which symptoms each kind covers, and what becomes of them. */
#ifndef JUDGE_EXCUSE_H
#define JUDGE_EXCUSE_H

#include "judge/span.h"
#include "support/memory.h"
#include "transcript/not_judged.h"

#include <coproto/packet.h>

/* The first kind that covers a symptom decides, so those in which a SHOULD stands in come last. */
typedef enum {
    /* A rule lets the relay close the client. */
    EXCUSE_FLOOD,
    EXCUSE_ASKED_TO_LEAVE,
    EXCUSE_RELAY_FULL,
    EXCUSE_OVERSIZED_LINE,
    EXCUSE_REJECTED_LINE,
    /* A rule lets a host's game change. */
    EXCUSE_OPERATOR,
    /* There is no telling. */
    EXCUSE_STALLED,
    EXCUSE_PAST_RATE,
    EXCUSE_UNREAD_BYTES,
    EXCUSE_UNSEEN_CLOSE,
    EXCUSE_CUT_OFF,
    EXCUSE_UNKNOWN_LINE,
    EXCUSE_UNKNOWN_LATEST,
    EXCUSE_UNKNOWN_SEQUENCE,
    EXCUSE_LONG_BEHIND,
    EXCUSE_EARLIER_CACHE,
    EXCUSE_OUTSIDER,
    EXCUSE_CLOCK_JUMP,
    EXCUSE_TIMERS_UNKNOWN,
    /* A broken SHOULD would look the same. */
    EXCUSE_SHOULD_TAKE_LINE,
    EXCUSE_BLOCKED_RELAY,
    EXCUSE_HELLO_SCOPE,
    EXCUSE_HELLO_SEQUENCE,
    EXCUSE_HELLO_ID,
    EXCUSE_HELLO_OF_HOST,
    EXCUSE_HELLO_OF_OTHER,
    EXCUSE_HELLO_SLOT,
    EXCUSE_KINDS
} excuse_kind;

typedef struct {
    excuse_kind kind;
    time_span during;
    coproto_rule stand_in;                      /* the SHOULD, for the kinds in which one stands in */
    not_judged_reason reason;                   /* for the kinds in which there is no telling */
    const struct coproto_descriptor *only_type; /* NULL for packets of any type */
    /* Its latest cause: when and where in the transcript. excuse_grant sets these. */
    coproto_time renewed;
    uint64_t place;
} excuse;

/* The excuses of one client, oldest first. */
typedef struct {
    LIST(excuse) of_kind[EXCUSE_KINDS];
} excuse_lists;

#endif
