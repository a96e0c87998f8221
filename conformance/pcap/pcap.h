/* Reads a relay's traffic out of pcap and pcapng files. docs/pcaps.md says how. */
#ifndef PCAP_PCAP_H
#define PCAP_PCAP_H

#include "pcap/relay_choice.h"
#include "transcript/capture_info.h"

typedef struct pcap_capture pcap_capture;

/* Borrows the paths. Returns NULL, with the cause, unless the files have one relay that can be judged. The
 * names are those of the files, for messages. `interrupted` may be NULL. */
pcap_capture *pcap_capture_open(const char *const *paths, const char *const *names, size_t count,
                                relay_wish wish, int (*interrupted)(void), text *cause);
void pcap_capture_read(const pcap_capture *self, capture_info *info, event_listener *listener, void *user);
void pcap_capture_free(pcap_capture *self);

#endif
