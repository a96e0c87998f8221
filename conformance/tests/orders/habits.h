/* The ways in which one seed's relay is awkward. The rules allow every one of them. */
#ifndef TESTS_ORDERS_HABITS_H
#define TESTS_ORDERS_HABITS_H

#include "support/text.h"

#include <coproto/limits.h>

typedef enum { IDS_UPWARD, IDS_DOWNWARD, IDS_AT_RANDOM, IDS_LOWEST_FREE, IDS_FROM_A_FEW, ID_ORDERS } id_order;

typedef struct {
    uint32_t seed;
    id_order ids;
    uint32_t first_id;              /* upward or downward */
    coproto_time shortest, longest; /* of a delay, in each direction */
    coproto_time tick;              /* 0 for none */
    unsigned queued_types;          /* a bit for each coproto_type that waits for the tick */
    bool cuts_writes;
    bool closes_by_reset;
    bool resets_overtake; /* a reset, from either side, wipes out the bytes that are still on their way */
    bool counts_as_used;  /* the judge allows for what earlier scenarios may have left in it */
} relay_habits;

relay_habits habits_of_seed(uint32_t seed);
/* The longest that the relay takes to show all that a client's action causes. */
coproto_time habits_settle_time(const relay_habits *habits);
void habits_describe(const relay_habits *habits, text *out);

#endif
