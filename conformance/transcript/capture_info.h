/* What a capture says beside its events. */
#ifndef TRANSCRIPT_CAPTURE_INFO_H
#define TRANSCRIPT_CAPTURE_INFO_H

#include "support/steady_clock.h"
#include "transcript/window.h"

/* Those up to `place_name` are set before the first event is given. */
typedef struct {
    double epoch;     /* the Unix time of moment 0 */
    bool from_runner; /* the runner had the relay to itself, and knew the following two */
    bool fresh_relay;
    coproto_limits limits;
    bool has_dialect; /* it was written under a profile with a dialect, which it does not keep */
    bool is_cut;      /* from a longer one, and so has a window */
    judged_window window;
    uint16_t port;          /* of a pcap: the relay's */
    const char *place_name; /* what the events' places count: "line" or "packet" */

    LIST(char *) remarks;  /* sentences on what was left out or mended */
    const char *shortfall; /* why too little of it could be read for a pass, or NULL */
    steady_clock clock;
    bool is_abandoned; /* the listener sets it to have the rest left unread */
} capture_info;

void capture_info_free(capture_info *info);

#endif
