/* The protocol as a checker: reads a transcript as a stream, and finds every packet that should not
 * have come and every one that is missing. Where the order of events is unknown, any order is legal. */
#ifndef JUDGE_JUDGE_H
#define JUDGE_JUDGE_H

#include "judge/choices.h"
#include "support/histogram.h"
#include "transcript/finding.h"
#include "transcript/losses.h"
#include "transcript/not_judged.h"
#include "transcript/window.h"

#include <coproto/extensions.h>

#define JUDGE_DEADLINE (2 * COPROTO_SECOND)

/* Optional callbacks, for a summary of the transcript. */
typedef struct {
    void *user;
    void (*packet)(void *user, uint32_t connection, bool from_client, coproto_type type);
    void (*id)(void *user, uint32_t connection, uint32_t id);
    void (*host)(void *user, uint32_t id, coproto_time since);
} judge_watcher;

typedef struct {
    coproto_limits limits;
    coproto_time deadline;   /* for a required packet; JUDGE_DEADLINE unless stretched */
    double epoch;            /* the Unix time of the transcript's moment 0 */
    bool fresh_relay;        /* it has no catch-up caches from before the transcript */
    bool ignore_settled;     /* trust only evidence and the deadline, not EVENT_SETTLED */
    const transcript *names; /* optional: names for the connections in messages */
    /* The transcript may lack connections and suffer a network's stalls, and its clients are judged too. */
    bool real_traffic;
    judge_watcher watcher;
    const judged_window *window; /* optional: no breach outside it counts */
    loss_list not_lost;          /* borrowed: copies that have been missed too often to be put down to loss */
} judge_settings;

typedef struct {
    finding_list findings;                 /* in the order found; only the first few of each rule */
    rule_set exercised;                    /* rules that the transcript put to the test */
    uint64_t breaches[COPROTO_RULE_LIMIT]; /* how often each was broken */
    not_judged unjudged;
    loss_list losses;                       /* those that count as NOT_JUDGED_LOST */
    uint64_t clock_jumps, first_clock_jump; /* how many, and a place */
    bool saw_outsiders; /* the relay had players that the transcript lacks, wholly or in part */
    choice_set choices;
    coproto_extension_set signs_of; /* extensions that are not in use, and that the relay seems to have */
    unsigned types_forwarded;       /* a bit for each built-in gameplay type */
    /* For each packet forwarded, the time from its sending to its first arrival, if asked for. */
    LIST(coproto_time) delays;
    histogram arrivals; /* the same for every copy but catch-up, always */
} judge_verdict;

typedef struct judge judge;

judge *judge_new(const judge_settings *settings);
void judge_free(judge *self);
void judge_keep_delays(judge *self);

void judge_feed(judge *self, const event *happened);
/* Time has passed with no event: what has become overdue by `now` is reported. */
void judge_advance(judge *self, coproto_time now);
/* The moment until which to wait for what the relay still owes, or 0 if it owes nothing. Timeouts
 * (LIM-1, LIM-2) are not owed in this sense. */
coproto_time judge_owed_until(judge *self);
/* Whether the clients have done something since EVENT_SETTLED, and each thing has a marker: a packet that
 * shows it handled, such as a copy of the line, `sessionReady` for a `hello`, or `disconnect` for a leave. */
bool judge_has_markers(const judge *self);
/* The transcript ends. What is not yet due is not held against the relay. */
void judge_finish(judge *self, coproto_time now);

const judge_verdict *judge_result(const judge *self);
/* Whether a MUST has been found broken. */
bool judge_has_failed(const judge *self);
/* Whether lines of that type have been sent since then, and an extension lets the relay refuse every one. */
bool judge_allows_refusal(const judge *self, coproto_type type, coproto_time since);
/* The connection that is certainly host now, or -1. */
int64_t judge_host(judge *self);

/* What a cut that begins now has to carry over: of one connection, and of the session. */
client_standing judge_standing(judge *self, uint32_t connection);
void judge_describe_past(judge *self, judged_window *window);

/* Whether `received` is a faithful copy of the gameplay packet `sent`, playerId aside. A snapshot's
 * copy has at least one of its entries, unless it had none. */
bool judge_is_copy(const coproto_packet *sent, const coproto_packet *received);

#endif
