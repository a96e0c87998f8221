/* The state that an exploration's lanes share: which rules are found, and their files. Any thread may call
 * these. */
#ifndef EXPLORE_FINDS_H
#define EXPLORE_FINDS_H

#include "explore/plan.h"
#include "explore/supply.h"
#include "explore/triage.h"

typedef struct {
    uint64_t sightings;
    uint64_t next_try; /* the sighting that is worth a triage; it doubles with each that comes to nothing */
    bool in_triage, is_written;
    bool is_unsettled;
} rule_record;

typedef struct {
    uv_mutex_t lock;
    const explore_plan *plan;
    run_results *results;
    coproto_time began, ends;
    session_supply supply;
    rule_record rules[COPROTO_RULE_LIMIT];
    atomic_bool is_stopped; /* before its time */
    text error;
} finds;

/* Where and when a finding first showed. */
typedef struct {
    session_id in;
    coproto_time after;
    bool is_first; /* of its rule */
} sighting;

void finds_init(finds *self, const explore_plan *plan, run_results *results);
/* Returns false, with the cause in `error`, after any failure. */
bool finds_finish(finds *self, text *error);
/* `cause` is NULL unless it is a failure. */
void finds_stop(finds *self, const char *cause);

bool finds_goes_on(finds *self);
/* Each is followed by finds_end_session. */
session finds_next_session(finds *self, const target *relay, session_id *id);
void finds_end_session(finds *self, session_id id, const session *played, coproto_time took);
bool finds_has_triage(finds *self);
void finds_count(finds *self, session_id id, const drive_outcome *outcome);
void finds_show_progress(finds *self);

/* Picks a finding that is worth a triage, or NULL. End the triage with finds_release. */
const finding *finds_claim(finds *self, const finding_list *findings, sighting *seen);
void finds_release(finds *self, coproto_rule claimed);
/* The time ran out on it. One that is likely to be real keeps the relay from passing. */
void finds_note_unsettled(finds *self, const finding *claimed, bool is_likely);
/* Each takes the trial's relay output. */
void finds_add_reproducer(finds *self, reproducer *made, sighting seen);
/* `untried` is the session if it could not be played again, and else NULL. */
void finds_add_unreproduced(finds *self, trial *first, const finding *found, const session *untried,
                            sighting seen);

#endif
