/* Profiles: a relay's own settings, as `key = value` lines. docs/scripts.md lists the keys. */
#ifndef SCRIPT_PROFILE_H
#define SCRIPT_PROFILE_H

#include "support/text.h"

#include <coproto/limits.h>

/* Each changes only the limits that the profile names, and declares its dialect. On a mistake it does
 * neither, and returns false with "file:line: cause" in `error`. */
bool profile_read_file(const char *path, coproto_limits *limits, text *error);
bool profile_read_text(const char *file, const char *bytes, size_t length, coproto_limits *limits,
                       text *error);

#endif
