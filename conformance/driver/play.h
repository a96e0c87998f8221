/* The state of a scenario being played, shared by the driver's files. */
#ifndef DRIVER_PLAY_H
#define DRIVER_PLAY_H

#include "driver/driver.h"
#include "driver/inbox.h"
#include "driver/pacing.h"
#include "script/expression.h"
#include "script/steps.h"

#include <cjson/cJSON.h>
#include <coproto/client.h>
#include <coproto/framer.h>

enum { PLAY_MAX_CLIENTS = 1000, PLAY_FIRST_UNIQUE = 1000, PLAY_LAST_UNIQUE = 99999 };

typedef struct {
    uint32_t connection;
    const char *name;
    uint32_t number; /* `$client` */
    double id;       /* 0 until `welcome` gives it */
    bool welcomed, ready, stalled;
    bool left;           /* the script closed it */
    bool ended;          /* nothing more can come: the relay closed it, or the script reset it */
    bool dropped;        /* the relay closed it first */
    bool close_expected; /* a `closed` step has accounted for that */
    size_t named_in;     /* the last step, counted as played, that used its id */
    coproto_framer framer;
    inbox received;
    coproto_client *reader; /* if set, it gets the lines, and no expectation does */
    line_pacer pacer;
    line_filter filter;                 /* used only if something is left out */
    text unfinished;                    /* what it has sent since its last LF */
    text unsent;                        /* over messages: the start of a line, which waits for its end */
    bool has_sent_head;                 /* of an oversized line, whose rest is left out */
    uint32_t numbers[COPROTO_FAMILIES]; /* the newest that its headers have had */
    bool is_line_adapted;               /* that is a whole packet already */
    coproto_record place; /* with an extension: its last transform that may be accepted, without its texts */
    coproto_time placed_at;                     /* when it sent that, or 0 */
    void *of_extension[COPROTO_MAX_EXTENSIONS]; /* by the order of the play's `hooks` */
} script_client;

typedef LIST(script_client *) client_list;

/* The start of the last step or block that did something. */
typedef struct {
    coproto_time time;
    uint64_t serial; /* of the next arrival */
    unsigned line;
} step_start;

/* What the blocks around a step change about it. */
typedef struct {
    size_t round; /* $i */
    bool racing;  /* steps are not waited for */
    bool unpaced;
    bool back_to_back; /* not even a look at the sockets between steps */
    bool drops_sends;  /* of closed clients, silently */
} block_mode;

typedef struct {
    const scenario *played;
    const drive_settings *settings;
    relay_link *link;
    drive_outcome *outcome;
    judge *judge;
    const script_body *body; /* the scenario's, or that of the part which is being played */
    size_t steps_before;     /* of earlier parts */
    size_t retired;          /* the clients that had gone by then */
    step after_part;         /* stands for the last step of a part that is gone */

    client_list clients;   /* by connection */
    script_client **slots; /* NULL where a name has no connection yet */
    uint32_t *addresses;   /* by `from` label */

    const step *current;
    coproto_time step_began;
    coproto_time clock_started; /* what `wait-until` counts from */
    bool has_waited;            /* in this step */
    block_mode mode;
    step_start last_active_step;
    value_scope scope;
    text cause;
    bool may_draw_unique; /* the next $n is a new one */
    uint32_t unique;      /* the last $n */
    script_client *last_writer;
    text last_line;             /* $sent */
    script_client *last_sender; /* of that line */

    cJSON *last_match;    /* the latest packet that matched the last `<` */
    LIST(double) numbers; /* of `keep-number`, by the order of the body's */

    const struct client_hooks *hooks[COPROTO_MAX_EXTENSIONS];
    size_t hook_count;
    uint64_t adapted_types; /* a bit for each type whose fate the script does not know for sure */
    coproto_time sends_at;  /* of the write that is being adapted */
    LIST(coproto_time) settle_times;

    coproto_time relay_sends_until; /* over messages: by when a relay has passed on all that was sent */
    bool has_sent_unreliably;
    size_t longest_sequenced; /* of the transforms and snapshots sent */

    uint64_t arrivals;
    size_t recorded_bytes;
    coproto_time last_event;
    coproto_time last_change; /* the last thing that a client did, or the last close */
    coproto_time silent_at;   /* a whole settle time after the last sync had all that was owed */
    bool keeps_only_recent;   /* a long transcript loses its beginning, and so never gets full */
    bool unsettled;           /* something was done since the last settle time */
    bool overflowed;          /* the transcript is full */
    bool concluded;           /* the verdict is in, and the judge hears no more */
} play;

static inline bool play_has_messages(const play *self) {
    return self->settings->judging.limits.transport == COPROTO_MESSAGES;
}

/* The play_ functions that return bool return false when the scenario cannot go on. */

/* walking.c */
bool play_steps(play *self, const step *steps, size_t count);

/* parts.c */
bool play_parts(play *self);

/* listening.c */
void play_listen(void *user, const event *happened);
/* Waits for one delivery or a short while, and no longer than `until`. */
bool play_wait_once(play *self, coproto_time until);
bool play_wait_until(play *self, coproto_time until);
bool play_await_owed(play *self);
/* Waits for all that the relay owes, and until it has surely handled all that was done. */
bool play_sync(play *self);
/* A packet that should not come may be later than those that should. Waits for it, before a step that would
 * miss it. */
bool play_await_silence(play *self);
/* Syncs, and takes the judge's verdict. Only the first call does anything. */
void play_conclude(play *self);
/* How long to wait for the relay to answer a FIN with its own. */
coproto_time play_close_allowance(const play *self);

/* clients.c */
/* Adds the client that the link's next connection will be. */
script_client *play_add_client(play *self, size_t slot);
void play_free_client(script_client *freed);
/* False for an empty list. */
bool clients_have_ended(const client_list *who);
bool play_find_clients(play *self, const range_list *ranges, client_list *found);
/* The lookup of `scope`. */
bool play_lookup(void *user, span name, double *value, text *cause);
bool play_sort(play *self, client_list *who);
bool play_straddle(play *self, client_list *who);

/* connecting.c */
bool play_dial(play *self, size_t slot);
bool play_open(play *self);
bool play_leave(play *self, script_client *who);
bool play_set_reading(play *self, script_client *who);
bool play_read_some(play *self, script_client *who);

/* sending.c */
bool play_send(play *self, script_client *who);
bool play_send_hello(play *self, script_client *who);

/* messages.c */
typedef struct {
    enum { SEND_RELIABLY, SEND_UNRELIABLY, SEND_BY_TYPE } delivery;
    bool is_numbered; /* a transform or snapshot gets a header */
    uint32_t number;  /* 0 for the client's next */
} message_terms;

/* One write on a stream. Over messages, one message for each line that it ends. */
bool play_write(play *self, script_client *who, const char *bytes, size_t length);
bool play_send_message(play *self, script_client *who, span json, message_terms terms);

/* adapting.c */
void play_choose_hooks(play *self);
/* Rewrites a write so that it is legal under the extensions, and waits until it may be sent. */
bool play_adapt(play *self, script_client *who, text *bytes, bool is_paced);
void play_overhear(play *self, script_client *who, const char *line, size_t length);

/* free_play.c */
bool play_freely(play *self);

/* expecting.c */
bool play_expect(play *self, script_client *who);
bool play_forbid(play *self, script_client *who);
bool play_keep_number(play *self);
bool play_expect_closed(play *self, script_client *who);
bool play_expect_alive(play *self, script_client *who);

/* endings.c: each ends the scenario. */
PRINTF_LIKE(2, 3) bool play_skip(play *self, const char *format, ...);
/* Skips for the reason in `cause`. */
bool play_skip_for_cause(play *self);
/* Ends it only if the client is not active, and the relay has no room for it. */
bool play_skip_if_full(play *self, const script_client *who);

/* An expectation that was not met. The strings are printable. */
typedef struct {
    const script_client *who;
    coproto_rule usual_rule; /* if neither the step nor the scenario names one */
    symptom seen;            /* SYMPTOM_WRONG_RECIPIENT for a forbidden packet */
    coproto_type type;       /* of the packet that is missing or forbidden, or COPROTO_NO_PACKET */
    const char *problem;     /* follows the client's name; NULL if an opening step missed its greeting */
    const char *expected, *actual;
} shortfall;

/* Whether the scenario may go on without the missing packet, as the network may have lost it. It is then
 * listed among the outcome's losses. */
bool play_allows_loss(play *self, const shortfall *unmet);
/* Decides whose fault it was: a finding of the judge's, one of the script's own, or nobody's. */
bool play_fall_short(play *self, const shortfall *unmet);

#endif
