/* Picks scenarios by the selectors of a command line. */
#ifndef SUITE_SELECT_H
#define SUITE_SELECT_H

#include "script/script.h"

/* Adds what the selectors pick, each scenario once, built-in ones in their own order. A selector is a
 * name, a leading part of names up to a slash, a glob, a rule id, a script, a folder of scripts, or
 * `script.session:NAME`; with none, all built-in scenarios are picked. A selector that picks nothing is a
 * mistake. Generated cases come as outlines; see generated.h. */
bool suite_select(char *const *selectors, size_t count, const coproto_limits *limits, scenario_list *out,
                  text *error);

#endif
