/* What a capture's clients did between two times, after a recap that brings a new relay to the state at the
 * first. */
#ifndef REPLAY_ACTS_H
#define REPLAY_ACTS_H

#include "excerpt/recap.h"
#include "replay/plan.h"

typedef struct {
    event happened;    /* an open, a write or a close; the last act is an EVENT_END */
    uint32_t client;   /* from 0, in the order in which the acts open them */
    unsigned label;    /* of an address that passes its limit, or 0 */
    coproto_time wait; /* before it */
    bool is_timed;     /* a timeout or a limit depends on when it comes */
    bool is_change;    /* it may change who is active, or who is relevant to whom by more than a step */
    bool follows_rest; /* it did not race the act before it */
    bool is_dropped;   /* the recorded relay closes its client, sooner or later */
    bool matters, is_last_that_matters;
} client_act;

typedef void act_listener(void *user, const client_act *act);

/* Set the first five members, and zero the rest. */
typedef struct {
    const replay_plan *plan;
    coproto_time from, until;
    act_listener *listener;
    void *user;

    number_map clients_by_id; /* from 1: the last that was opened with that recorded id */
    uint32_t opened;
    LIST(struct actor) actors; /* by connection */
    line_cutter past_lines;
    recap past;
    jump_remover clock;
    uint64_t events;
    size_t stretch;
    coproto_time last_event, last_act, owed_wait;
    bool has_begun, is_at_rest;
} act_maker;

/* Reads the capture once for all the makers, and frees them. They may set `*is_abandoned` to end it early.
 * What is to be stored has the profile's secrets hidden. */
void acts_read(act_maker *makers, size_t count, bool is_stored, const bool *is_abandoned);

#endif
