/* Judges a trial's transcript again, to see what its findings rest on. */
#ifndef RUN_EVIDENCE_H
#define RUN_EVIDENCE_H

#include "run/trial.h"

evidence evidence_of(const trial *result, const breach_tally *tally);
/* Whether one try shows the rule broken, whatever the settle time, the machine's load and the clients that
 * an earlier scenario may have left. */
bool evidence_proves(const trial *result, coproto_rule rule, const relay_timing *timing);

#endif
