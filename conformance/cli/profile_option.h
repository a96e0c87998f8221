/* --profile. */
#ifndef CLI_PROFILE_OPTION_H
#define CLI_PROFILE_OPTION_H

#include "cli/command_files.h"

#include <coproto/limits.h>

#define PROFILE_OPTION_ROW(path)                                                                             \
    { "profile", "FILE", "the relay's own limits, hello and packet types", .string = &(path) }

/* `path` may be NULL. Prints the mistake, if there is one. */
bool profile_option_read(const char *path, coproto_limits *limits);
/* Adds the profile, once it has been read, and the file that it names. */
void profile_option_add_files(const char *path, command_files *files);

#endif
