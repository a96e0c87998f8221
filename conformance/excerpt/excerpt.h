/* A part of a capture, by time and player. */
#ifndef EXCERPT_EXCERPT_H
#define EXCERPT_EXCERPT_H

#include "audit/audit.h"

typedef struct {
    audit_request audit; /* its `from` and `until` are the times */
    uint32_t player;     /* 0 for all */
    bool redacts;
} excerpt_request;

typedef struct {
    uint32_t connection;
    client_standing known;
} carried_client;

/* What a first pass has learnt for it. */
typedef struct {
    excerpt_request asked;
    LIST(uint32_t) ids; /* by connection; 0 if unknown */
    capture_info header;
    LIST(carried_client) carried;
    coproto_time last_needed; /* past the window, it takes until then for all of its findings to show */
    coproto_time last_time;
    const char *shortfall;
    size_t findings_seen;
    rule_set rules_seen;
    bool has_carried, has_events;
} excerpt;

/* Free it whatever this returns. It fails if that part has nothing in it. */
bool excerpt_find(excerpt *self, excerpt_request asked, text *error);
/* Gives the chosen connections' events, from the capture's start up to `until`, with nothing private in them.
 */
bool excerpt_read(const excerpt *self, coproto_time until, event_listener *listener, void *user, text *error);
void excerpt_free(excerpt *self);

#endif
