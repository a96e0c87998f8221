#include "pcap/timeline.h"

#include <stdlib.h>
#include <string.h>

void timeline_add(timeline *self, const event *happened) {
    coproto_time time = happened->time > self->released ? happened->time : self->released;
    event *kept = time_queue_add(&self->held, time, sizeof *kept + happened->length);
    *kept = *happened;
    kept->time = time;
    kept->bytes = (const char *)(kept + 1);
    if (happened->length > 0) {
        memcpy(kept + 1, happened->bytes, happened->length);
    }
}

void timeline_release(timeline *self, coproto_time moment) {
    for (event *first; (first = time_queue_take(&self->held, moment)) != NULL; free(first)) {
        self->released = first->time;
        self->listener(self->user, first);
    }
}
