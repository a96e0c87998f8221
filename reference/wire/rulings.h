/* Initialisers for coproto_ruling. A rule is given without its prefix. */
#ifndef COPROTO_WIRE_RULINGS_H
#define COPROTO_WIRE_RULINGS_H

#include "coproto/descriptor.h"

#define FAULT (COPROTO_REPORTED | COPROTO_FLAWED | COPROTO_UNUSABLE)

/* clang-format off */
#define MUST_ACCEPT         {COPROTO_MUST_ACCEPT,   COPROTO_RULE_NONE, 0}
#define SHOULD_ACCEPT(rule) {COPROTO_SHOULD_ACCEPT, COPROTO_##rule,    0}
#define SHOULD_REJECT(rule) {COPROTO_SHOULD_REJECT, COPROTO_##rule,    FAULT}
#define MUST_REJECT(rule)   {COPROTO_MUST_REJECT,   COPROTO_##rule,    FAULT}
/* No row decides. */
#define UNDECIDED           {COPROTO_MAY_ACCEPT,    COPROTO_RULE_NONE, 0}
/* A bad member on which no row decides. */
#define UNDECIDED_FLAW      {COPROTO_MAY_ACCEPT,    COPROTO_RULE_NONE, COPROTO_FLAWED | COPROTO_UNUSABLE}
/* A bad member, for which a relay may refuse the packet or not. */
#define OPEN_FLAW(rule)     {COPROTO_MAY_ACCEPT,    COPROTO_##rule,    FAULT}
/* Nothing is wrong, but a relay may refuse it, and the reference relay does. */
#define REFUSABLE(rule)     {COPROTO_MAY_ACCEPT,    COPROTO_##rule,    COPROTO_REPORTED | COPROTO_UNUSABLE}
/* A note that leaves the fate alone. */
#define NOTE(rule)          {COPROTO_MUST_ACCEPT,   COPROTO_##rule,    COPROTO_REPORTED}
/* clang-format on */

#endif
