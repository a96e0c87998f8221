/* What the readers and the writer share. */
#ifndef CAPTURE_FORMATS_H
#define CAPTURE_FORMATS_H

#include "capture/capture.h"

#define CAPTURE_FORMAT "relaycheck-capture"
enum { CAPTURE_VERSION = 1, CAPTURE_MAX_LINE = 2 << 20, CAPTURE_MAX_SECONDS = 100000000 };

/* Gaps come only from a pcap, and have no word. */
static const char *const CAPTURE_WORDS[] = {[EVENT_OPEN] = "open",
                                            [EVENT_SEND] = "send",
                                            [EVENT_RECEIVE] = "receive",
                                            [EVENT_CLIENT_CLOSE] = "client-close",
                                            [EVENT_RELAY_CLOSE] = "relay-close",
                                            [EVENT_STALL] = "stall",
                                            [EVENT_RESUME] = "resume",
                                            [EVENT_SETTLED] = "settled",
                                            [EVENT_END] = "end"};

typedef struct {
    const char *path;
    capture_info *info;
    capture_listener *listener;
    void *user;
    text *error;
} capture_reading;

bool lines_read(const capture_reading *reading, FILE *in);
bool packets_read(const capture_reading *reading);

#endif
