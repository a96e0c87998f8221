/* What the reader and the writer of our own format share. */
#ifndef CAPTURE_FORMATS_H
#define CAPTURE_FORMATS_H

#include "support/text.h"
#include "transcript/capture_info.h"

#define CAPTURE_FORMAT "relaycheck-capture"
/* Only a cut needs the later version, so any other capture still opens in a release that lacks it. */
enum { WHOLE_CAPTURE_VERSION = 1, CAPTURE_VERSION = 2, CAPTURE_MAX_LINE = 2 << 20 };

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
