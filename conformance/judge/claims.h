/* What a packet of the relay's says about the session, and whether that can be true. */
#ifndef JUDGE_CLAIMS_H
#define JUDGE_CLAIMS_H

#include "judge/model.h"

typedef struct {
    enum {
        CLAIM_IS_HOST,
        CLAIM_NO_HOST,
        CLAIM_HAS_LEFT,
        CLAIM_ID_IS_FREE,
        CLAIM_HAD_ROOM,
        CLAIM_WAS_ANSWERED, /* the recipient gets sessionReady */
        CLAIM_WAS_CLOSED    /* the recipient sees its close */
    } kind;
    client *recipient;
    uint32_t id;
    time_span during;
    host_notice follows; /* of a host: the notice that came before this one, if it named another */
} session_claim;

bool claim_holds(judge *self, const session_claim *claim);
/* A new string: who the host was instead, for a claim on that which has failed. */
char *claim_describe_host(judge *self, const session_claim *claim);
/* Learns what follows from a claim that holds. Returns a client that it shows to be host, or NULL. */
client *claim_learn(judge *self, const session_claim *claim);

#endif
