/* Where timestamps fall, either the clock stepped back or the packets are out of order. TCP's numbers tell
 * which. */
#ifndef PCAP_DISORDER_H
#define PCAP_DISORDER_H

#include "pcap/stretches.h"

enum { MOST_STRETCHES = 256 };

/* Starts a stretch wherever they are out of order. Returns false if that takes too many. */
bool disorder_find_stretches(packet_files *files);

#endif
