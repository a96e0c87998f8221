/* What the judge knows, shared by its parts. docs/architecture.md defines its words. */
#ifndef JUDGE_MODEL_H
#define JUDGE_MODEL_H

#include "judge/excuse.h"
#include "judge/judge.h"
#include "support/hash.h"
#include "support/text.h"

#include <coproto/descriptor.h>
#include <coproto/framer.h>

/* A timeout may come this much early. */
#define EARLY_ALLOWANCE (500 * COPROTO_MILLISECOND)

/* What sets a line apart from the plainest way of sending a packet. */
enum {
    TRAIT_CUT = 1, /* over several writes, sharing one, or ahead of welcome */
    TRAIT_SPELLED = 2,
    TRAIT_LONG = 4,
    TRAIT_UNKNOWN_MEMBER = 8,
    TRAIT_FAST = 16,    /* its sender was near the packet rate */
    TRAIT_NEW_FORM = 32 /* a message with an LF where earlier ones had none, or the other way round */
};

/* Whether an extension has the relay refuse a line for the state of the session. Zeroed, it does not. */
typedef struct {
    certainty is_due;
    coproto_rule rule; /* that decides it, either way */
    const char *fault; /* of a relay that passes it on */
} refusal;

/* A line or message that a client sent. */
typedef struct {
    coproto_type type;
    coproto_record members; /* its fate allows for growth when forwarded */
    coproto_record *npcs;
    size_t npc_count;
    bool is_mistyped;        /* it has a known member of the wrong kind */
    uint64_t type_hash;      /* of an unknown type's name */
    uint64_t unknown_member; /* the hash of one such name, or 0 */
    unsigned traits;
    refusal refused;
    coproto_time sent;
    coproto_time done;    /* handled in full by then */
    coproto_time flushed; /* by then, what it caused has been written too */
    coproto_time witnessed_at;
    uint64_t place;
    size_t length;
    uint32_t number;    /* of a sound header, or 0 */
    bool is_unreliable; /* it was sent so */
    bool is_unsure;     /* it may be lost or handled out of turn: it is unreliable, or such a one followed it
                           closely */
    bool throttled;     /* it may be past the rate */
    bool is_unknown;    /* a capture lacks it, or parsers differ on it */
    bool may_activate;
    bool invites_catch_up;
    bool witnessed;  /* a copy has arrived somewhere */
    bool was_prompt; /* and so soon that no rate limit held it back */
    bool has_twin;   /* the copy that was witnessed may be that of a later, identical line */
    char *excerpt;
    size_t excerpt_length;
    size_t slots;
    uint64_t delivered[]; /* a bit for each recipient's slot: it got a packet that may be this one */
} sent_line;

/* A client's lines of one type. Positions count from the connection's start. */
typedef struct {
    LIST(sent_line *) kept;
    size_t first;         /* the position of kept.items[0] */
    size_t unestablished; /* from here on, `done` may still fall */
    size_t unsettled;     /* from here on, `flushed` may still fall */
    size_t undelivered;   /* before it, nothing is worth waiting for */
    size_t unjudged;      /* from here on, not yet checked for missing copies */
    bool lost;            /* the lines before `first` may still matter */
} stream;

/* A client has a stream for each gameplay type, numbered as that type, and one for all its other lines. */
enum { OTHER_STREAM = COPROTO_NO_PACKET };

static inline int stream_after(int number) {
    return number + 1 == COPROTO_GAMEPLAY_TYPES ? OTHER_STREAM : number + 1;
}

static inline bool stream_exists(int number) {
    return number <= OTHER_STREAM || number < (int)coproto_type_end();
}

#define FOR_EACH_STREAM(number) for (int(number) = 0; stream_exists(number); (number) = stream_after(number))

/* What one recipient has had from and about one other client. */
typedef struct {
    uint32_t owner;                  /* that client's connection + 1; slots are reused */
    size_t next[COPROTO_TYPE_LIMIT]; /* the position after the last one delivered */
    /* The last copy fitted a line that should be rejected, and a valid twin further on. */
    struct {
        coproto_type type;
        size_t rejected, twin; /* positions; `twin` is 0 for none */
    } either;
    /* The unreliable copies that have failed to arrive since the last one that did. */
    struct {
        size_t after; /* `next`, when the run began */
        unsigned length;
        coproto_time last_sent;
        double evidence;
    } missed[COPROTO_FAMILIES];
    bool told_of_leave;
    coproto_time id_left_at; /* the last disconnect with its id, which may have meant an earlier holder */
} pairing;

typedef struct {
    coproto_time first_try; /* its first line that may activate it */
    coproto_rule doubt;     /* the SHOULD that asks a relay to ignore all of its tries, if one does */
    unsigned tries, second_hellos;
    bool moved_since_hello;
    bool tried_gameplay;
    bool said_hello;
    /* A line that activates it if a slot is free; `sent` is NEVER if there is none to judge. */
    struct {
        coproto_time sent, done;
        uint64_t place;
        unsigned traits;
        bool needs_answer;
        coproto_rule promise; /* the SHOULD that asks a relay to accept it; NONE if a relay must */
    } demand;
    /* When the relay closed it at the handshake timeout; 0 if it has not. */
    coproto_time timed_out;
    coproto_time proven; /* active by then, whatever is learnt later */
    coproto_time after;  /* its own lines sent after this find it active */
    bool shown;          /* the relay has treated it as active */
    bool answered;       /* it got sessionReady */
    time_span active;    /* inferred */
    bool has_room;       /* inferred: its demand surely found a slot */
    bool granted;        /* inferred: and so it surely activated */
} activation;

/* A worldStateHost that a client got. `id` is 0 for none. */
typedef struct {
    uint32_t id;
    coproto_time at;
} host_notice;

typedef struct {
    coproto_time from;      /* inferred: the earliest that it can have become host */
    coproto_time inherited; /* what `from` owes to clients that are forgotten */
    bool first_host_ruled;  /* whether it was first to be active is part of `inherited` */
    coproto_time named;     /* the relay has shown it as host by then */
    bool told;              /* it was itself told */
    host_notice last_notice;
} hosting;

/* One worldState. `at` is 0 for none. */
typedef struct {
    coproto_time at;
    double hour, days, weather;
    bool syncs;
} world_sample;

/* A client's dealings in world state. Moments are 0 for never. */
typedef struct {
    certainty thinks_it_is_host; /* by what it was told, rightly or not */
    bool lost_track;             /* the capture lacks some of its bytes */
    bool knows_of_other;         /* it was told of another host, and has sent no worldState since */
    coproto_time promoted_at;
    world_sample heard, heard_sync;
    double earlier_weather;
    coproto_time weather_changed_at;

    coproto_time operator_until; /* O-23 */
    double operator_weather;

    world_sample last, last_sync, row_began;
    uint64_t last_place, gaps, long_gaps;
    coproto_time last_gap, stood_for;
    bool has_run; /* its clock has shown the usual pace */
    unsigned syncs_in_row, synced_weather_changes;

    bool gives_worldspace;
    coproto_time indoors_since, weather_indoors_at;
    uint64_t weather_place, indoor_weather_place;
} host_conduct;

typedef struct {
    LIST(coproto_time) recent;    /* a ring of the last `packet_rate` lines */
    LIST(coproto_time) forwarded; /* when its forwarded packets were sent, in order */
    uint64_t lines;
    uint64_t excess;    /* lines that may have been past the rate */
    uint64_t past_rate; /* of the current excess, those that surely were */
    coproto_time first_excess, last_crowded;
    coproto_time backlog_until; /* when a relay that reads the excess later has caught up */
    coproto_time throttled_until;
    struct {
        coproto_time delay, sent, seen;
        coproto_time gain_allowed_for; /* later lines were faster by up to this */
    } slowest;                         /* of its lines that were forwarded in about the last second */
    coproto_time second_began, flood_began, last_through;
    uint64_t lines_this_second;
    bool escalated;
    bool is_prompt_within_rate; /* by its last such line that was forwarded */
} traffic;

typedef struct {
    double used;      /* the highest sequence that a legal relay may have used up */
    double malformed; /* the highest that only a relay that breaks CMB-8 has */
    double forwarded; /* the last that was surely used */
} sequence_history;

/* What may be the number of a client's last accepted message of a family. */
typedef struct {
    uint32_t oldest, newest; /* 0 before the first */
    size_t newest_at;        /* the position of that message; SIZE_MAX if an older number has followed it */
    bool has_any;            /* one was surely accepted */
} accepted_numbers;

enum { REMEMBERED_NUMBERS = 64 };

/* The numbers of a family that a client has been sent. */
typedef struct {
    uint32_t newest;
    size_t count;
    struct {
        uint32_t number;
        coproto_time arrived;
    } ring[REMEMBERED_NUMBERS];
} received_numbers;

typedef struct {
    uint32_t connection;
    uint32_t slot;
    uint32_t id;      /* 0 until known */
    uint64_t address; /* its hash */
    char label[80];
    coproto_time opened;
    uint64_t opened_place;
    uint32_t highest_id_before; /* of those given out by then */
    coproto_framer outbound, inbound;
    bool greeted; /* welcome came, or its absence has been judged */
    stream streams[COPROTO_TYPE_LIMIT];
    LIST(pairing) pairings; /* by the other client's slot */
    activation activation;
    hosting hosting;
    host_conduct conduct;
    traffic traffic;
    excuse_lists excuses;

    time_span leave;     /* only session_set_leave changes it */
    coproto_time closed; /* when either side was seen to close */
    uint64_t closed_place;
    bool ended_by_relay, leave_judged;
    certainty missed_timeout; /* MAYBE: a SHOULD has stood in for it */
    coproto_time last_long_line, last_byte, last_accepted, last_keep_alive, last_served, last_invitation;
    coproto_rule last_fault;                       /* the rule that rejects its last faulty line */
    coproto_time last_fault_at, asked_to_leave_at; /* 0 for never */
    bool sent_invalid_gameplay;
    coproto_time unknown_line_at; /* its last line that a capture lacks or parsers differ on, or 0 */
    /* What it reads may have waited since `earliest`, until it has caught up at `latest`. */
    time_span behind;
    time_span stall;                  /* its last */
    coproto_time drained_by;          /* when it has caught up, unless it is left with half a line */
    bool outbound_lost, inbound_lost; /* the next line may lack its start */
    coproto_time last_gap;            /* in either direction, or 0 */
    coproto_time last_alive;          /* its last bytes either way, or its FIN */

    accepted_numbers sent_numbers[COPROTO_FAMILIES];
    received_numbers *got_numbers; /* for each family; NULL until it gets one */

    sequence_history retired_hits;
    double last_forwarded_sequence;
    coproto_time last_forwarded_hit;

    void *of_extension[COPROTO_MAX_EXTENSIONS]; /* by the order of the judge's `parts` */
} client;

typedef struct {
    uint64_t address; /* its hash */
    uint32_t connection;
    coproto_time opened, answered;
    bool past_limit;
} attempt;

/* An extension's share of one judge; see parts.h. */
typedef struct {
    const struct judge_hooks *hooks;
    judge *whole;
    void *state;
} judge_part;

struct judge {
    judge_settings settings;
    judge_verdict verdict;
    bool failed, keep_delays;
    judge_part parts[COPROTO_MAX_EXTENSIONS];
    size_t part_count;
    rule_set stood_in_for; /* by a SHOULD */

    coproto_time now;   /* rises with every event, so that it orders them too */
    coproto_time clock; /* as the transcript has it */
    uint64_t place;
    const char *line; /* the relay's line that is being judged */
    size_t line_length;
    envelope line_envelope;
    coproto_time line_overtaken_at; /* when a message with a newer number had come ahead of it, or 0 */
    unsigned forms_sent;            /* a bit for each place that an LF has had in a client's message */
    coproto_time settled, next_sweep;
    coproto_time overdue_before; /* what was asked for before this has had its time */
    coproto_time
        keeps_all_until; /* after a jump of the clock, lines that look old may still be on their way */
    struct line_cache *cache;
    uint32_t ids_given[REMEMBERED_IDS]; /* a ring of the latest */
    size_t id_count;

    LIST(client *) clients;  /* in the order of opening, until long gone */
    LIST(client *) by_leave; /* the same, by rising `leave.latest` */
    LIST(bool) slot_taken;
    LIST(attempt) attempts;
    LIST(struct deferred_finding) deferred;
    excuse_lists outside_excuses; /* of the players that the transcript lacks */
    coproto_time changed_since;   /* what is inferred of later moments is out of date */
    LIST(client *) to_infer;
    uint32_t capacity_seen, highest_id;
    bool had_host, had_hit;
    coproto_time host_replaced_at;  /* who was host before this is no longer known */
    double relay_epoch;             /* moment 0 on the relay's clock, by its last welcome; 0 if unknown */
    double supplied_time;           /* the last serverTime that a client put in a packet, or 0 */
    time_span lenient_series;       /* the last series of attempts that LIM-10 should have cut short */
    coproto_time unknown_cached_at; /* when the relay may last have cached a packet that is not known */
    /* What clients did lately that may have upset the relay. It adds suspects, and excuses nothing. */
    coproto_time spoofed_until[COPROTO_TYPE_LIMIT];
    coproto_time junk_until, flood_until;
};

#define FOR_EACH_CLIENT(self, each)                                                                          \
    for (size_t each##_index = 0, each##_goes_on = 1;                                                        \
         each##_goes_on && each##_index < (self)->clients.count; each##_index++)                             \
        for (client * (each) = (each##_goes_on = 0, (self)->clients.items[each##_index]); !each##_goes_on;   \
             each##_goes_on = 1)

/* Those that had not surely left before the moment, in no fixed order. The body must change no leave. */
#define FOR_EACH_CLIENT_SINCE(self, moment, each)                                                            \
    for (size_t each##_left = (self)->by_leave.count, each##_goes_on = 1;                                    \
         each##_goes_on && each##_left-- > 0 &&                                                              \
         (self)->by_leave.items[each##_left]->leave.latest >= (moment);)                                     \
        for (client * (each) = (each##_goes_on = 0, (self)->by_leave.items[each##_left]); !each##_goes_on;   \
             each##_goes_on = 1)

static inline bool is_host_only(coproto_type type) {
    return coproto_describe(type)->sender == COPROTO_SENT_BY_HOST;
}

static inline bool has_messages(const judge *self) {
    return self->settings.limits.transport == COPROTO_MESSAGES;
}

/* How late a timeout may come. A shortened deadline does not shorten it. */
static inline coproto_time late_allowance(const judge *self) {
    return later(self->settings.deadline, JUDGE_DEADLINE);
}

/* Something has been learnt of the client's activation, leave or being host. */
static inline void note_session_changed(judge *self, const client *subject) {
    self->changed_since = earlier(self->changed_since, subject->opened);
}

static inline activation activation_untried(void) {
    return (activation){
        .first_try = NEVER, .demand.sent = NEVER, .proven = NEVER, .after = NEVER, .active = {NEVER, NEVER}};
}

static inline size_t stream_end(const stream *lines) {
    return lines->first + lines->kept.count;
}

static inline sent_line *stream_at(const stream *lines, size_t position) {
    return lines->kept.items[position - lines->first];
}

static inline void note_packet(const judge *self, const client *at, bool from_client, coproto_type type) {
    if (self->settings.watcher.packet != NULL) {
        self->settings.watcher.packet(self->settings.watcher.user, at->connection, from_client, type);
    }
}

static inline void note_choice(judge *self, choice made) {
    self->verdict.choices |= UINT64_C(1) << made;
}

static inline void note_exercised(judge *self, coproto_rule rule) {
    if (rule != COPROTO_RULE_NONE && !rule_set_has(&self->verdict.exercised, rule)) {
        rule_set_add(&self->verdict.exercised, coproto_rule_in_force(rule));
    }
}

#endif
