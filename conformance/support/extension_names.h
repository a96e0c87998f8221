/* Extensions and their rules, as users name them. Each function that fails gives the cause. */
#ifndef SUPPORT_EXTENSION_NAMES_H
#define SUPPORT_EXTENSION_NAMES_H

#include "support/text.h"

#include <coproto/extensions.h>

bool extension_find(const char *name, coproto_extension_set *found, text *cause);
/* Replaces the rule with the one that is in force in its place. It fails for want of an extension. */
bool extension_allows_rule(coproto_rule *rule, text *cause);
/* Adds their names, with a space between two. */
void extension_add_names(coproto_extension_set named, text *out);

#endif
