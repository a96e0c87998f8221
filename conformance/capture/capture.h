/* Captures: ours, which are JSON Lines, and pcap or pcapng. docs/captures.md describes them. */
#ifndef CAPTURE_CAPTURE_H
#define CAPTURE_CAPTURE_H

#include "capture/steady_clock.h"
#include "support/text.h"
#include "transcript/transcript.h"

#include <stdio.h>

/* All but the last four members are set before the first event is given. */
typedef struct {
    double epoch;     /* the Unix time of moment 0 */
    bool from_runner; /* the runner had the relay to itself, and knew the following three */
    bool fresh_relay;
    bool has_dialect; /* its profile had a hello or packets, which the capture does not keep */
    coproto_limits limits;
    uint16_t port;          /* of a pcap: the relay's */
    const char *place_name; /* what the events' places count: "line" or "packet" */
    char *remark;           /* why the end of the file could not be read, or NULL; the caller frees it */
    steady_clock clock;
    bool is_abandoned; /* the listener sets it to have the rest of the file left unread */
} capture_info;

typedef void capture_listener(void *user, const event *happened);

/* Streams the events in order. `port` is 0 to find the relay's. Returns false with "file[:line]: cause". */
bool capture_read(const char *path, uint16_t port, capture_info *info, capture_listener *listener, void *user,
                  text *error);

typedef enum {
    CAPTURE_NONE,
    CAPTURE_SAVED,    /* ours, by the runner */
    CAPTURE_RECORDED, /* ours, of real traffic */
    CAPTURE_PCAP,     /* or pcapng */
    CAPTURE_GZIP
} capture_kind;

/* By the start of the file alone. */
capture_kind capture_kind_of(const char *path);

/* Check the stream afterwards. `name` may be NULL. */
void capture_write_header(FILE *out, const capture_info *info);
void capture_write_event(FILE *out, const event *happened, const char *name);
/* With times counted from the first event, and secrets hidden. On failure, errno has the cause. */
bool capture_save(const char *path, capture_info info, const transcript *record);

#endif
