/* The rules that a packets file, a script or a stored report adds to the protocol's. */
#ifndef DIALECT_OWN_RULES_H
#define DIALECT_OWN_RULES_H

#include "support/text.h"

#include <coproto/rules.h>

/* Copies the strings. Defining a rule again in the same words does nothing. Returns COPROTO_RULE_NONE on a
 * mistake. */
coproto_rule own_rule_define(const char *id, coproto_level level, const char *wording, text *cause);
/* Only after coproto_forget_declarations. */
void own_rules_free(void);

#endif
