/* What the reader and the writer of our own format share. */
#ifndef CAPTURE_FORMATS_H
#define CAPTURE_FORMATS_H

#include "support/text.h"
#include "transcript/capture_info.h"

#define CAPTURE_FORMAT "relaycheck-capture"
/* A capture has the lowest version that can hold it, so that it opens in as many releases as it can. */
enum { VERSION_OF_STREAMS = 1, VERSION_OF_CUTS, VERSION_OF_MESSAGES, CAPTURE_VERSION = VERSION_OF_MESSAGES };
enum { CAPTURE_MAX_LINE = 2 << 20 };

static const char *const CAPTURE_WORDS[] = {[EVENT_OPEN] = "open",
                                            [EVENT_SEND] = "send",
                                            [EVENT_RECEIVE] = "receive",
                                            [EVENT_CLIENT_CLOSE] = "client-close",
                                            [EVENT_RELAY_CLOSE] = "relay-close",
                                            [EVENT_STALL] = "stall",
                                            [EVENT_RESUME] = "resume",
                                            [EVENT_SETTLED] = "settled",
                                            [EVENT_END] = "end",
                                            [EVENT_SEND_GAP] = "send-gap",
                                            [EVENT_RECEIVE_GAP] = "receive-gap",
                                            [EVENT_STANDING] = "standing"};

typedef struct {
    const char *path, *name;
    capture_info *info;
    event_listener *listener;
    void *user;
    text *error;
} capture_reading;

bool lines_read(const capture_reading *reading);

#endif
