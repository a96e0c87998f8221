/* Where every breach ends: as a finding, or excused. */
#ifndef JUDGE_FINDINGS_H
#define JUDGE_FINDINGS_H

#include "judge/breach.h"
#include "judge/excuses.h"

typedef struct {
    client *at;                     /* where it showed; the message begins with its name */
    client *about;                  /* optional: whose packet, leave or id it concerns */
    const sent_line *cause;         /* optional: that client's line */
    const char *expected;           /* optional if something is forbidden or `cause` is missing */
    const char *actual;             /* optional; else the relay's current line, or that nothing came */
    uint64_t place;                 /* optional: where the missing thing was asked for */
    time_span when;                 /* optional: from `cause` or the present, otherwise */
    uint32_t player_id;             /* optional: that the forwarded packet carries */
    const coproto_descriptor *type; /* optional: of that packet */
} occasion;

/* Returns the excuse that covered it, or NULL. */
const excuse *report(judge *self, breach broken, const occasion *seen);
/* For a fault of the client itself, in a line that it sent. */
void report_sender(judge *self, client *sender, const sent_line *sent, breach broken, const char *expected);
/* For something missing. If it is not due, the transcript has ended, and it is not judged. */
void report_if_due(judge *self, breach broken, const occasion *seen, bool is_due);
const excuse *excuse_that_would_cover(judge *self, breach broken, const occasion *seen);
/* Whether reporting it now would make a finding. */
bool would_be_finding(judge *self, breach broken, const occasion *seen);
/* Whether to wait for a packet whose absence would be this breach. A relay that has broken a SHOULD will
 * again, and each further wait for that would cost a deadline. */
bool is_worth_awaiting(judge *self, breach broken, const occasion *seen);

/* The halves of `report`, for a breach that is reported later than it is seen. */
sighting sighting_of(const judge *self, breach broken, const occasion *seen);
finding finding_describe(judge *self, breach broken, const occasion *seen);
/* Takes the finding over. */
const excuse *report_described(judge *self, const sighting *seen, finding found);
void report_not_due(judge *self, const sighting *seen);

#endif
