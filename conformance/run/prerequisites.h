/* Skips the built-in cases that could only time out, on a relay that has failed a basic scenario. */
#ifndef RUN_PREREQUISITES_H
#define RUN_PREREQUISITES_H

#include "run/worker.h"

/* Skips them all, if the finding means that no client can join. */
void skip_if_none_can_join(worker *self, const scenario *played, const finding *must);
/* Skips those that send one of these types; a bit for each, as in a scenario's `types_sent`. */
void skip_senders_of(worker *self, unsigned types);

#endif
