/* A first pass through a capture, which finds every address and port that serves the protocol. */
#ifndef PCAP_SURVEY_H
#define PCAP_SURVEY_H

#include "pcap/stamp_check.h"
#include "pcap/stretches.h"
#include "support/number_map.h"

/* In rising order of proof. */
typedef enum { HAS_THE_PORT, IS_SPOKEN_TO, MAY_BE_RELAY, IS_RELAY } server_proof;

typedef struct {
    segment_end end;
    segment_end first_client;
    server_proof proof;
    uint64_t connections; /* but for copies */
    size_t same_as;       /* an earlier server that is the same relay, or its own index */
    bool has_unwelcomed;  /* a connection whose welcome the capture lacks */
    number_map given_ids; /* as keys, with their rank */
    LIST(uint32_t) ids, named_hosts;
    stamp_check from_clients, from_relay;
    bool has_close, has_bare_segment, tells_of_leave;
} server;

typedef struct {
    LIST(server) servers;
    /* The flow_hash of each connection that repeats another under other addresses. The one that is kept is
     * the one nearer to the relay. */
    number_map copies;
    coproto_time disorder; /* the most by which a timestamp falls, up to a small step */
    pass_report report;
} survey;

/* `port` is one whose connections count whatever they say, or 0. `interrupted` may be NULL. */
survey survey_of(const packet_files *files, uint16_t port, int (*interrupted)(void));
/* The index of the first server of that relay. */
size_t survey_relay_of(const survey *self, size_t index);
void survey_join(survey *self, size_t one, size_t other);
void survey_free(survey *self);

#endif
