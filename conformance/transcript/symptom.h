/* What the judge saw, apart from the rule that may be behind it. A breach can show several at once. */
#ifndef TRANSCRIPT_SYMPTOM_H
#define TRANSCRIPT_SYMPTOM_H

typedef enum {
    /* Something did not come. */
    SYMPTOM_NO_COPY = 1 << 0,
    SYMPTOM_NO_NOTICE = 1 << 1, /* one of the relay's own packets */
    SYMPTOM_NO_CLOSE = 1 << 2,

    /* Something came that should not have. */
    SYMPTOM_CLOSE = 1 << 3,
    SYMPTOM_MALFORMED = 1 << 4,
    SYMPTOM_INVENTED = 1 << 5, /* it is like no line of its sender's */
    SYMPTOM_CHANGED = 1 << 6,
    SYMPTOM_NOT_REJECTED = 1 << 7,
    SYMPTOM_OUT_OF_ORDER = 1 << 8, /* or repeated */
    SYMPTOM_WRONG_RECIPIENT = 1 << 9,
    SYMPTOM_WRONG_ID = 1 << 10,
    SYMPTOM_WRONG_HOST = 1 << 11,
    SYMPTOM_WRONG_SESSION = 1 << 12, /* a welcome, an activation or a leave */
    SYMPTOM_OVER_LIMIT = 1 << 13,
    SYMPTOM_CLIENT_CONDUCT = 1 << 14,
    SYMPTOM_NEVER_LEGAL = 1 << 28, /* whichever line it is a copy of */

    /* These go with one of the above, and say what it turns on. */
    SYMPTOM_BY_SCOPE = 1 << 15, /* its recipient's */
    SYMPTOM_BY_SENDERS_SCOPE = 1 << 16,
    SYMPTOM_BY_SEQUENCE = 1 << 17,
    SYMPTOM_BY_HOST = 1 << 18,     /* who is host */
    SYMPTOM_BY_ELECTION = 1 << 19, /* it could be right if the lowest id had been made host */
    SYMPTOM_BY_NEW_ID = 1 << 20,   /* an id that no connection has, and that its sender did not supply */
    SYMPTOM_BY_OUTSIDER = 1 << 21, /* an id that a player outside the capture may have */
    SYMPTOM_BY_CAPACITY = 1 << 22,
    SYMPTOM_BY_DELAY = 1 << 23,    /* a relay that is only late could do it */
    SYMPTOM_BY_GAME = 1 << 24,     /* a change of the host's time or weather */
    SYMPTOM_BY_RATE = 1 << 25,     /* the line may have been dropped or put off for its sender's rate */
    SYMPTOM_AS_CATCH_UP = 1 << 26, /* it came when its recipient could expect catch-up (O-7) */
    SYMPTOM_BY_TIMER = 1 << 27,    /* how long a client had been silent or pending */

    SYMPTOMS_OF_ABSENCE = SYMPTOM_NO_COPY | SYMPTOM_NO_NOTICE | SYMPTOM_NO_CLOSE
} symptom;

typedef unsigned symptom_set;

#endif
