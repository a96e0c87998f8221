/* Captures: ours, which are JSON Lines, and pcap or pcapng. docs/captures.md describes them. */
#ifndef CAPTURE_CAPTURE_H
#define CAPTURE_CAPTURE_H

#include "pcap/pcap.h"

typedef struct {
    char *const *paths; /* several are the parts of one pcap; "-" is standard input */
    size_t count;
    relay_wish wish;
    int (*interrupted)(void); /* optional: once it is not 0, no more is read */
} capture_request;

typedef struct opened_capture opened_capture;

/* Returns NULL with "file: cause". It can then be read any number of times, and by several threads. */
opened_capture *capture_open(capture_request asked, text *error);
/* That of its first file. */
const char *capture_name(const opened_capture *self);
/* Streams the events in order. Returns false with "file[:line]: cause". Free `info` either way. */
bool capture_read(const opened_capture *self, capture_info *info, event_listener *listener, void *user,
                  text *error);
/* `self` may be NULL. */
void capture_close(opened_capture *self);

typedef enum {
    CAPTURE_NONE,
    CAPTURE_SAVED,    /* ours, by the runner */
    CAPTURE_RECORDED, /* ours, of real traffic */
    CAPTURE_PCAP,     /* or pcapng */
    CAPTURE_GZIP
} capture_kind;

/* By the start of the file alone. */
capture_kind capture_kind_of(const char *path);

#endif
