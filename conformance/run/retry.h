/* Decides whether one try at a scenario can be believed. A busy machine can overrun the settle time, miss a
 * deadline or hold a relay up, so a finding that rests on timing stands only if it comes back. */
#ifndef RUN_RETRY_H
#define RUN_RETRY_H

#include <stdbool.h>

enum { RETRY_LAST_LEVEL = 2, RETRY_MOST_TRIES = 5 };

/* What the weakest finding of a try rests on. Ordered by weight. */
typedef enum {
    EVIDENCE_NO_FINDING,
    EVIDENCE_SETTLE_TIME,
    EVIDENCE_TRANSCRIPT, /* it shows with no trust in the settle time */
    EVIDENCE_CERTAIN     /* it shows in one line, or its rule is already known to be broken */
} evidence;

typedef enum {
    RELAY_SERVING,
    RELAY_SILENT, /* it did not answer a probe */
    RELAY_PAUSED, /* it then answered a longer one */
    RELAY_DOWN    /* it has exited, takes no connections, or did not answer the longer probe either */
} relay_health;

typedef struct {
    unsigned number; /* from 1 */
    unsigned level;  /* of the allowances: from 0, the measured ones, to RETRY_LAST_LEVEL */
    bool can_restart, on_new_relay;
    bool had_short_deadline;

    evidence findings;
    bool missed_something; /* a finding is about something that did not come */
    bool found_at_start;   /* one came while an earlier scenario's leaves may not have been due */
    bool was_skipped;
    bool outlasted_deadline;
    bool runner_was_late;
    relay_health relay;
    bool was_out_before;    /* the relay had stopped serving before the try began */
    bool has_hung_before;   /* in an earlier try, or for certain in another case */
    bool has_hang_vanished; /* another case had a hang that did not come back on a new relay */
} try_summary;

typedef enum {
    RETRY_ACCEPT,
    RETRY_PLAY_AGAIN,   /* at the next level, on a new relay if this one is silent */
    RETRY_PROBE_LONGER, /* and decide again with what that shows */
    RETRY_GIVE_UP       /* the machine is too busy for a verdict */
} retry_decision;

retry_decision retry_decide(try_summary tried);

#endif
