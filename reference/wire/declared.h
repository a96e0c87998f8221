/* What has been declared, for the library's own files. */
#ifndef COPROTO_WIRE_DECLARED_H
#define COPROTO_WIRE_DECLARED_H

#include "coproto/declarations.h"

/* NULL for a type whose descriptor says all. */
coproto_appraiser *coproto_appraiser_of(coproto_type type);
void coproto_put_in_force(coproto_rule rule, coproto_rule in_place_of);
void coproto_forget_rules(void);
void coproto_forget_types(void);

#endif
