/* The transports, as options, scripts and reports name them. */
#ifndef SUPPORT_TRANSPORT_NAMES_H
#define SUPPORT_TRANSPORT_NAMES_H

#include <coproto/limits.h>
#include <string.h>

static inline const char *transport_name(coproto_transport transport) {
    return transport == COPROTO_MESSAGES ? "gns" : "tcp";
}

/* False if no transport has the name. */
static inline bool transport_find(const char *name, coproto_transport *found) {
    *found = strcmp(name, transport_name(COPROTO_MESSAGES)) == 0 ? COPROTO_MESSAGES : COPROTO_STREAM;
    return strcmp(name, transport_name(*found)) == 0;
}

#endif
