/* A relay under test and the clients' connections to it. The calls block, and one thread uses a link. */
#ifndef LINK_LINK_H
#define LINK_LINK_H

#include "link/cutoff.h"
#include "support/text.h"
#include "transcript/transcript.h"

typedef enum { TARGET_REFERENCE, TARGET_SIMULATED, TARGET_LAUNCH, TARGET_CONNECT } target_kind;

/* What a link of messages does to the datagrams of each direction. */
typedef struct {
    double loss_percent;
    coproto_time lag;
    uint64_t seed; /* SIMULATED: it decides which are lost, and how long each takes */
} network_conditions;

typedef struct {
    target_kind kind;
    const char *command;   /* LAUNCH: for the shell, with {port} */
    const char *endpoint;  /* CONNECT: HOST:PORT */
    bool allow_remote;     /* CONNECT: the host need not be a loopback address */
    bool one_address;      /* use the system's source address for every connection */
    bool never_pause;      /* LAUNCH: it does not survive being paused */
    coproto_limits limits; /* REFERENCE and SIMULATED run with these; any link speaks their transport */
    network_conditions network;
    coproto_time startup; /* LAUNCH: how long the relay may take to listen */
    uint16_t fixed_port;  /* LAUNCH: the relay's own port, or 0 to give it a free one */
} target;

static inline bool target_is_one_at_a_time(const target *relay) {
    return relay->kind == TARGET_CONNECT || relay->fixed_port != 0;
}

/* Gets every event of the link, the clients' own included, with `place` unset. It must not act on the link.
 */
typedef void link_listener(void *user, const event *happened);

/* How often to ask link_is_in_transit. */
#define TRANSIT_LOOK (4 * COPROTO_MILLISECOND)

typedef struct relay_link relay_link;

/* Starts or finds the relay and waits until it accepts connections. On failure, returns NULL and
 * explains in `error`, in printable text, with a launched relay's last output. */
relay_link *link_start(const target *relay, text *error);
/* Ends every process that the link started. */
void link_stop(relay_link *link);

/* Begins a new transcript: resets the connections that are left, and numbers new ones from 0. */
void link_listen(relay_link *link, link_listener *listener, void *user);
coproto_time link_now(relay_link *link);
/* The Unix time at which link_now was 0. */
double link_epoch(const relay_link *link);

/* False if every connection has to come from the same source address. */
bool link_has_addresses(const relay_link *link);
/* A source address that neither this run nor, in all likelihood, an earlier one has used. */
uint32_t link_new_address(relay_link *link);

/* Returns the connection's number. It can be written to at once. */
uint32_t link_open(relay_link *link, uint32_t address);
/* The same for a connection that holds little, so that the relay's writes soon block if it is not read. */
uint32_t link_open_small(relay_link *link, uint32_t address);
/* On a stream: one write, queued if the relay is not reading. Does nothing once either side has closed. */
void link_send(relay_link *link, uint32_t connection, const char *bytes, size_t length);
/* The same for one whole message, on a link of messages. It is cut off at the longest that can be sent. */
void link_send_message(relay_link *link, uint32_t connection, const char *bytes, size_t length,
                       coproto_delivery delivery);
/* Whether an open, a reliable message or a close may not have reached the relay yet, as the network can lose
 * it and send it again. No wait ends for a change of this. A stream gives false. */
bool link_is_in_transit(relay_link *link);
/* Waits while that holds, but no longer than `until`. */
void link_await_transit(relay_link *link, coproto_time until);
/* Without `reset`: a FIN after what is queued; reading goes on until the relay closes too.
 * Does nothing once either side has closed. */
void link_close(relay_link *link, uint32_t connection, bool reset);
void link_set_reading(relay_link *link, uint32_t connection, bool reading);
/* A connection that is not reading takes in that many more bytes, as they come. */
void link_read_some(relay_link *link, uint32_t connection, size_t bytes);
/* Until the next link_wait, a launched relay does not run, so it finds all that is done till then at once. */
void link_pause_relay(relay_link *link);
/* Returns once the listener has got something from the relay, or at `until`, after one last look at
 * the sockets. Returns false if the run was interrupted. */
bool link_wait(relay_link *link, coproto_time until);
/* From then on, this link's waits end as if interrupted. */
void link_set_cutoff(relay_link *link, work_cutoff cutoff);

/* How late this process, not the relay, has lately been: the longest that a wait overran, or that the sockets
 * went without a look. A network that held something up for very long counts too. It covers at least the last
 * 10 s, and nothing before link_listen. */
coproto_time link_lateness(const relay_link *link);
/* If the relay's process has ended, or it refuses connections, says how in `how` and returns true.
 * It may probe with a connection, which without link_has_addresses counts as an attempt. */
bool link_relay_is_down(relay_link *link, text *how);
/* Adds what a launched relay has printed, as printable text with an LF after each line. If that is long, the
 * middle is left out. */
void link_relay_output(relay_link *link, text *out);
/* The same, and later calls leave out what was printed up to now. */
void link_take_relay_output(relay_link *link, text *out);

/* From now on Ctrl-C and its like interrupt every link's waits. Call it before any thread starts. */
void link_catch_interrupts(void);
/* The signal that was caught, or 0. */
int link_interrupted(void);
/* The same signals now also fail a call that blocks, such as opening a pipe that nobody reads. */
void link_catch_interrupts_in_calls(void);

#endif
