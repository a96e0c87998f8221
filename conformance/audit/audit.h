/* Judges a capture, and sums up what happened in it. */
#ifndef AUDIT_AUDIT_H
#define AUDIT_AUDIT_H

#include "capture/capture.h"
#include "judge/judge.h"

/* Later players and hosts are judged all the same, and only left out of the summary. */
enum { AUDIT_MOST_LISTED = 1000 };

typedef struct {
    char address[48];
    uint32_t id; /* 0 if it never showed */
    coproto_time opened, closed;
    bool closed_by_relay;
    uint64_t sent, received; /* packets */
} audited_player;

typedef struct {
    uint32_t id;
    coproto_time since;
} audited_host;

typedef struct {
    const char *path;
    uint16_t port;
    const coproto_limits *limits; /* NULL for the capture's own, or else the standard ones */
    uint32_t max_players;         /* 0 to leave it as the limits have it */
    double patience;
    transcript *client_side; /* optional: gets all events but the relay's bytes, which are left empty */
    /* Optional: is given each finding as it is made, in order, with the latest events. */
    void (*witness)(void *user, const transcript *recent, const finding *found);
    void *witness_user;
} audit_request;

/* Zero it first. */
typedef struct {
    audit_request asked;
    capture_info capture;
    coproto_limits limits;
    judge *judging;
    LIST(audited_player) players; /* by connection */
    LIST(audited_host) hosts;
    uint64_t packets[2][COPROTO_NO_PACKET + 1]; /* from the relay, from clients */
    uint64_t connections, midway, gaps;
    coproto_time end;
    transcript recent; /* kept only for a witness */
    size_t recent_size, witnessed;
    LIST(char *) notes; /* what could not be judged */
} audit;

bool audit_run(audit *self, audit_request asked, text *error);
void audit_free(audit *self);
bool audit_has_failed(const audit *self, bool strict);

#endif
