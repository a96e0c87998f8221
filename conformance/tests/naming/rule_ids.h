/* Findings and scenarios, written as rule ids with spaces between them. */
#ifndef TESTS_NAMING_RULE_IDS_H
#define TESTS_NAMING_RULE_IDS_H

#include "naming/name.h"

/* The first id is the first rule. */
scenario_aim aim_at(const char *ids);
/* The ids are its suspects, and the first is its rule. It has no strings. */
finding suspecting(const char *ids);

#endif
