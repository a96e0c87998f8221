/* Every two actions meet in one turn of the relay's loop, in both orders. Few actions to a turn show what
 * many would cover up. */
#ifndef GENERATOR_TURN_ORDERS_H
#define GENERATOR_TURN_ORDERS_H

#include "generator/builder.h"

enum { TURN_ORDER_SHARES = 10 };

/* Plays that share of the pairs, and between them some longer turns in houses of other sizes. */
void turn_orders_build(builder *self, unsigned share);

#endif
