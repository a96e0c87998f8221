/* Granting, ending and consulting excuses. Nothing else reads them. */
#ifndef JUDGE_EXCUSES_H
#define JUDGE_EXCUSES_H

#include "judge/model.h"

/* What an excuse needs to know of a breach. */
typedef struct {
    symptom_set symptoms;
    client *at;             /* where it showed */
    client *about;          /* optional: whose line, leave or being host it concerns */
    coproto_time line_sent; /* of that line, or 0 */
    uint32_t player_id;     /* that the packet carries, or 0 */
    const coproto_descriptor *type;
    time_span when; /* the relay can have erred at any moment of it */
} sighting;

/* `holder` is NULL for the players that the transcript lacks. One that overlaps the holder's last of its
 * kind prolongs that. */
void excuse_grant(judge *self, client *holder, excuse granted);
/* Ends by `until` the holder's excuse of the kind and type, if all its causes came before `caused_before`.
 * An `until` before its start takes it back whole. */
void excuse_end(judge *self, client *holder, excuse_kind kind, const coproto_descriptor *type,
                coproto_time caused_before, coproto_time until);
/* In real traffic, a connection on which nothing moves may be cut off, through no fault of the relay's. */
void excuse_silence(judge *self, client *recipient);
void excuses_forget(excuse_lists *lists, coproto_time ended_before);
void excuses_free(excuse_lists *lists);

/* The excuse that covers the sighting, or NULL. It lasts until the next grant. */
const excuse *excuse_for(judge *self, const sighting *seen);
/* When the earliest of all that cover it began, or NEVER. */
coproto_time excused_since(judge *self, const sighting *seen);
/* Counts a breach that the excuse has covered. */
void excuse_note_use(judge *self, const excuse *used, const sighting *seen);

/* Whether a breach with this excuse, which may be NULL, is no finding at all. */
static inline bool excuse_prevents_finding(const excuse *used) {
    return used != NULL && used->stand_in == COPROTO_RULE_NONE;
}

#endif
