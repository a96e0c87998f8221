/* What the lanes of one run have learnt about the relay. Any thread may call these. */
#ifndef RUN_LEDGER_H
#define RUN_LEDGER_H

#include "driver/driver.h"

#include <pthread.h>

typedef struct {
    pthread_mutex_t lock;
    double patience;
    coproto_time settle, settle_ceiling;
    rule_set confirmed;    /* broken beyond doubt */
    rule_set broken_plain; /* broken even by the plain packets of the basic scenarios */
    rule_set plain_peers;  /* the other rules that those scenarios are about */
    unsigned timeouts;     /* cases that waited out the deadline for a confirmed rule */
    unsigned outages;      /* crashes and hangs */
    unsigned restarts;     /* to get rid of the state that a failure left */
} ledger;

void ledger_init(ledger *shared, double patience);
/* With what `measured` knows from the basic scenarios, and nothing confirmed. */
void ledger_init_measured(ledger *shared, ledger *measured);
void ledger_free(ledger *shared);

/* Sets the settle time from forwarding delays. Sorts them. */
void ledger_calibrate(ledger *shared, coproto_time *delays, size_t count);
coproto_time ledger_settle(ledger *shared);
/* A finding vanished with a longer settle time. */
void ledger_lengthen_settle(ledger *shared);
/* The delivery deadline. With `brisk`, a short one, once the relay is known to leave things undelivered. */
coproto_time ledger_deadline(ledger *shared, bool brisk);
coproto_time ledger_brisk_deadline(ledger *shared);

/* Puts each finding under the suspect that best explains it, and leaves one for each rule: the first
 * broken MUST, and the SHOULDs broken before it. */
void ledger_attribute(ledger *shared, const scenario *played, finding_list *findings);
bool ledger_has_confirmed(ledger *shared, coproto_rule rule);
/* `plain` is the scenario, if it is a basic one. */
void ledger_confirm(ledger *shared, const finding_list *findings, const scenario *plain);
/* Adds one to a counter of the ledger, and returns the sum. */
unsigned ledger_count(ledger *shared, unsigned *counter);

#endif
