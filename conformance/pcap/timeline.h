/* Puts events into the order of their times. A gap is known only seconds after it began, and has to reach
 * the judge before whatever the missing bytes caused. */
#ifndef PCAP_TIMELINE_H
#define PCAP_TIMELINE_H

#include "pcap/time_queue.h"
#include "transcript/transcript.h"

/* Set the first two members, and zero the rest. */
typedef struct {
    event_listener *listener;
    void *user;
    time_queue held;
    coproto_time released;
} timeline;

/* Copies the bytes. */
void timeline_add(timeline *self, const event *happened);
/* Gives the listener the events before `moment`, and later ones if too many are held. */
void timeline_release(timeline *self, coproto_time moment);

#endif
