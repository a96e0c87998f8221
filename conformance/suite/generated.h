/* The built-in scenarios that the generator makes: one for each variant in generator/kinds.h. */
#ifndef SUITE_GENERATED_H
#define SUITE_GENERATED_H

#include "generator/kinds.h"
#include "script/script.h"

/* A case's seed comes from its name, so it stays the same when others are added. */
session generated_session(unsigned number, const coproto_limits *limits, const char **unfit);
void generated_write(unsigned number, const coproto_limits *limits, text *script);
/* What listing and selecting need, without the cost of the steps. Its `waiting` says only whether it is slow.
 */
scenario generated_outline(unsigned number);
/* Gives each outline in the list its steps, so that it can be played. */
bool generated_fill_in(scenario_list *scenarios, const coproto_limits *limits, text *error);
/* False if no generated case has the name. */
bool generated_find(const char *name, unsigned *number);

#endif
