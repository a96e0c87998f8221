/* The reference relay in memory, on a virtual clock, with a seed's habits. It buffers without limit for a
 * client that has stopped reading. */
#ifndef TESTS_ORDERS_AWKWARD_LINK_H
#define TESTS_ORDERS_AWKWARD_LINK_H

#include "habits.h"
#include "link/link.h"
#include "support/random.h"

/* The same arguments and calls give the same events. `habits` must outlive the link. */
relay_link *awkward_link_start(const coproto_limits *limits, const relay_habits *habits,
                               random_source random);

#endif
