/* What has to be known of a capture before its first step is played. It grows with the connections, and not
 * with the traffic. Events are told apart by their number, from 1. */
#ifndef REPLAY_PLAN_H
#define REPLAY_PLAN_H

#include "audit/audit.h"
#include "replay/pace.h"
#include "support/number_map.h"

typedef struct {
    const opened_capture *capture;
    coproto_limits limits; /* of the relay that it is played to */
    bool is_realtime, redacts;
    bool stops_at_finding;                                 /* the first that breaks a MUST of the relay's */
    int (*interrupted)(void);                              /* optional */
    void (*progress)(const char *name, coproto_time read); /* optional: gets each second of the capture */
} replay_request;

typedef struct {
    uint32_t id;
    bool is_dropped;        /* the recorded relay closes it, sooner or later */
    uint64_t unended_since; /* the event in which its unfinished line began, or 0 */
} planned_connection;

typedef struct {
    coproto_time since;
    uint32_t id;
} host_change;

typedef struct {
    replay_request asked;
    coproto_time from, until; /* the part that is played */
    coproto_time waiting;     /* how much of that keeps its timing */
    LIST(planned_connection) connections;
    LIST(host_change) hosts;
    replay_pace pace;
    number_map cut_lines; /* the events in which a line begins that runs into a gap */
    uint64_t events, writes;
    bool has_messages;
    uint64_t gaps;        /* in what the clients sent */
    uint64_t last_needed; /* the last write that matters, or 0 */
    LIST(char *) remarks; /* on what could not be read */
    /* The recorded relay's first finding, of a MUST if it has one. The rule is NONE if it has none. */
    coproto_rule recorded_rule;
    uint64_t recorded_place;

    jump_remover clock;
    size_t findings_seen;
    bool has_relay_close;
} replay_plan;

/* Free it whatever this returns. */
bool replay_plan_make(replay_plan *self, replay_request asked, text *error);
/* The time of the last event at that place. */
coproto_time replay_plan_time_at(const replay_plan *self, uint64_t place);
void replay_plan_free(replay_plan *self);

#endif
