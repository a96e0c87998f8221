/* When a client may next send, and an address next connect, with every legal relay content. */
#ifndef DRIVER_PACING_H
#define DRIVER_PACING_H

#include "driver/driver.h"

typedef struct {
    coproto_time time;
    size_t lines;
} paced_write;

/* Zeroed, it has seen no line. Release it with free(pacer.writes.items). */
typedef struct {
    LIST(paced_write) writes;
    size_t oldest; /* the writes before it no longer count */
    size_t lines;  /* of those that do */
} line_pacer;

/* The moment from which that many more lines may be sent; 0 for at once. */
coproto_time line_pacer_free_at(const line_pacer *pacer, const coproto_limits *limits, size_t lines);
void line_pacer_note(line_pacer *pacer, coproto_time now, size_t lines);

/* The moment from which that many attempts, or all that an address has, are free; 0 for at once. */
coproto_time attempt_pacer_free_at(const attempt_pacer *pacer, const coproto_limits *limits, size_t wanted);
/* The same for a driver's pacer, whose owner is told if that is later than `now`. */
coproto_time attempt_pacer_announce(const drive_settings *settings, size_t wanted, coproto_time now);
/* How much time an attempt takes up, in the long run. */
coproto_time attempt_pacer_interval(const coproto_limits *limits);

#endif
