/* Relevance (INT-1 to INT-4), over every scope that a client may have had in a span of time. */
#ifndef JUDGE_INTEREST_H
#define JUDGE_INTEREST_H

#include "judge/model.h"

typedef struct {
    enum { SCOPE_NONE, SCOPE_KNOWN, SCOPE_UNKNOWN } kind;
    double cell, worldspace, x, y;
    bool has_worldspace; /* zero too (O-17) */
    bool vague;          /* a relay may take it as too little scope (O-20) */
} scope;

typedef struct {
    certainty relevant;
    coproto_rule reason;       /* the rule that decides it, for the latest scope */
    coproto_rule other_reason; /* another that does for an earlier one, if any */
} relevance;

/* Walks back through the scopes that a client may have had. */
typedef struct {
    const client *owner;
    time_span during;
    coproto_time own_line; /* for its own line, order alone shows the earlier ones handled; else 0 */
    size_t left;
    bool ended;
    const sent_line *move; /* that gave the last scope, or NULL */
} scope_walk;

scope_walk walk_scopes(const client *owner, time_span during, coproto_time own_line);
bool next_scope(judge *self, scope_walk *walk, scope *found);

/* The scope of a transform or of an NPC entry. `sender` is NULL for an entry. */
scope interest_scope_of(const client *sender, const coproto_record *members);
/* Whether the transform may give its sender another scope than it had. */
bool interest_may_move(judge *self, const client *sender, const coproto_record *members);

/* From its last transform by then that may have been accepted. */
scope interest_latest_scope(judge *self, const client *owner, coproto_time moment);

relevance interest_of_scope(judge *self, const scope *subject, const client *viewer, time_span during);
/* False if that cannot be YES, which the viewer's last scope alone shows. */
bool interest_may_be_certain(judge *self, const scope *subject, const client *viewer, time_span during);
/* With the sender's scope as of its line `sent`. `unscoped` is the answer while it has none. */
relevance interest_of_sender(judge *self, const client *sender, const sent_line *sent, const client *viewer,
                             time_span during, certainty unscoped);
/* Whether another scope of the viewer's, earlier or rejected, or the sender's previous one, would give
 * `outcome`: the mark of a relay that keeps scopes wrongly (INT-5). */
bool interest_stale_scope_explains(const judge *self, const client *sender, const sent_line *sent,
                                   const client *viewer, certainty outcome);

#endif
