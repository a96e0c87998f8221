/* Behind a port mapping or a proxy, the relay sees one address, however many the runner uses. From outside
 * that looks just like a limit that ignores addresses. With --connect, the runner assumes the mapping. */
#ifndef RUN_ADDRESS_CHECK_H
#define RUN_ADDRESS_CHECK_H

#include "run/worker.h"

#define ADDRESS_CASE "basics/0-addresses"

/* Whether the run has to play ADDRESS_CASE, even if it is not selected. */
bool address_check_is_needed(const lane *on);
/* As worker_try. If the relay sees one address, the case is skipped, and the lane goes on with one. */
bool address_check_play(worker *self, const scenario *played, trial *result);

#endif
