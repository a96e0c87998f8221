/* A simulated link that loses packets. It carries each line as a message of its delivery class. A reliable
 * one passes at once. An unreliable one may be lost or delayed, and is dropped once a later one of its
 * sender and type has passed, or its connection has ended. Nothing of a line passes before its LF. */
#ifndef TESTS_LINK_LOSSY_H
#define TESTS_LINK_LOSSY_H

#include "link/link.h"

/* What became of the unreliable packets of one direction. */
typedef struct {
    size_t lost;
    size_t superseded; /* delayed, and dropped for a later one */
    size_t late;       /* delayed, and delivered */
    size_t overtaken;  /* of the late ones: delivered after a reliable packet that was sent later */
} loss_tally;

typedef struct {
    uint64_t seed; /* the same seed and calls give the same events */
    unsigned lost_percent;
    unsigned delayed_percent; /* of those that are not lost */
    coproto_time longest_delay;
    loss_tally to_relay, to_clients; /* the link adds to these */
} link_loss;

/* `loss` must outlive the link. */
relay_link *lossy_link_start(link_loss *loss);

#endif
