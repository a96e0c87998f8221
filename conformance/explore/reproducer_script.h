/* The script of a session that breaks a rule, and the name of its file. */
#ifndef EXPLORE_REPRODUCER_SCRIPT_H
#define EXPLORE_REPRODUCER_SCRIPT_H

#include "generator/session.h"

#include <coproto/rules.h>

enum { REPRODUCER_HEADER_LINES = 4 };

/* `source` is the case that it is a part of, or NULL if `explore` found it. Returns the number of its steps.
 */
size_t reproducer_script_write(const session *self, coproto_rule rule, const char *source, text *script);
/* FOLDER/RULE.ENDING, with a number if that file exists. Makes the folder. */
char *reproducer_new_path(const char *folder, coproto_rule rule, const char *ending);

#endif
