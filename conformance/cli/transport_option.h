/* The option --transport. */
#ifndef CLI_TRANSPORT_OPTION_H
#define CLI_TRANSPORT_OPTION_H

#include "support/text.h"

#include <coproto/limits.h>

#define TRANSPORT_OPTION_ROW(name)                                                                           \
    { "transport", "NAME", "tcp (the default), or gns for GameNetworkingSockets", .string = &(name) }

/* `name` may be NULL. Returns false with the mistake in `error`. */
bool transport_option_resolve(const char *name, coproto_limits *limits, text *error);
/* The same, but it prints the mistake. */
bool transport_option_read(const char *name, coproto_limits *limits);

#endif
