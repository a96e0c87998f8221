/* How many packets, received or owed, ended neither explained nor as a finding, and why. */
#ifndef TRANSCRIPT_NOT_JUDGED_H
#define TRANSCRIPT_NOT_JUDGED_H

#include <stdint.h>

typedef enum {
    NOT_JUDGED_STALLED,
    NOT_JUDGED_PAST_RATE,
    NOT_JUDGED_AMBIGUOUS_LINE,
    NOT_JUDGED_GARBLED,
    NOT_JUDGED_GAP,
    NOT_JUDGED_EARLIER_CACHE,
    NOT_JUDGED_OUTSIDER,
    NOT_JUDGED_CUT_OFF,
    NOT_JUDGED_FORGOTTEN,
    NOT_JUDGED_NOT_DUE,
    NOT_JUDGED_CLOCK_JUMP,
    NOT_JUDGED_EITHER_SHOULD,
    NOT_JUDGED_LOST,
    NOT_JUDGED_REASONS
} not_judged_reason;

/* Zeroed, all was judged. */
typedef struct {
    uint64_t packets[NOT_JUDGED_REASONS];
} not_judged;

/* A stable name, for reports that programs read. */
const char *not_judged_id(not_judged_reason reason);
/* Completes "not judged, because ...". */
const char *not_judged_text(not_judged_reason reason);
uint64_t not_judged_total(const not_judged *counts);
void not_judged_add(not_judged *sum, const not_judged *more);

#endif
