/* Judges a capture, and sums up what happened in it. */
#ifndef AUDIT_AUDIT_H
#define AUDIT_AUDIT_H

#include "results/results.h"

typedef struct {
    const char *path;
    uint16_t port;
    const coproto_limits *limits; /* NULL for the capture's own, or else the standard ones */
    uint32_t max_players;         /* 0 to leave it as the limits have it */
    double patience;
    transcript *client_side;  /* optional: gets all events but the relay's bytes, which are left empty */
    int (*interrupted)(void); /* optional: once it is not 0, the rest of the capture is left out */
} audit_request;

/* Fills in all of `results` but `strict`. Free them whatever it returns. */
bool audit_run(audit_request asked, run_results *results, text *error);

#endif
