/* The built-in scenarios that the generator makes: one for each variant in generator/kinds.h. */
#ifndef SUITE_GENERATED_H
#define SUITE_GENERATED_H

#include "generator/kinds.h"
#include "script/script.h"

/* A case's seed comes from its name, so it stays the same when others are added. */
session generated_session(unsigned number, const coproto_limits *limits, const char **unfit);
void generated_write(unsigned number, const coproto_limits *limits, text *script);
bool generated_read(unsigned number, const coproto_limits *limits, scenario_list *out, text *error);
/* False if no generated case has the name. */
bool generated_find(const char *name, unsigned *number);

#endif
