/* Turns a step's text, with its `$` forms, into bytes. */
#ifndef SCRIPT_TEMPLATE_H
#define SCRIPT_TEMPLATE_H

#include "script/expression.h"

enum { TEMPLATE_MAX_MEGABYTES = 16, TEMPLATE_MAX_BYTES = TEMPLATE_MAX_MEGABYTES << 20 };

/* Adds to `out`, whose whole length is held to the limit. In a trial, `times` runs once and `pad` adds
 * nothing, so the work is in proportion to the source. */
bool template_expand(value_scope *scope, const char *source, text *out);

#endif
