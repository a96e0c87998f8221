/* The TCP segments of one or more files, as one capture. The files count as if they lay end to end. A
 * *stretch* is a part of that which is in order, and the stretches are merged by their timestamps. */
#ifndef PCAP_STRETCHES_H
#define PCAP_STRETCHES_H

#include "pcap/segment.h"

/* Timestamps that fall by less than this are packets stored out of order, or a small step of the clock. */
#define SMALL_STEP COPROTO_SECOND

typedef struct {
    size_t file;
    uint64_t skipped; /* frames of that file before it */
    uint64_t place;   /* of its first frame, from 1 */
} stretch;

typedef struct {
    const char *const *paths;
    size_t file_count;
    LIST(stretch) later_stretches; /* the first starts with the first file */
} packet_files;

/* What a pass through the files met with. Zeroed, nothing. */
typedef struct {
    uint64_t frames[FRAME_KINDS];
    unsigned unknown_link_type;
    size_t snap_length; /* of the last frame that it cut, or 0 */
    bool steps_back;    /* by more than a small step, or from one file to the next */
    /* Why a file ended early, and after which of its frames; the first damage, or else the first cut. */
    const char *trouble;
    size_t troubled_file;
    uint64_t last_good_frame;
    bool is_damaged;
} pass_report;

/* The segment's time is its timestamp. `where` is the stretch that would start with it. Returns false to
 * stop. */
typedef bool segment_visitor(void *user, const segment *piece, const stretch *where);

void for_each_segment(const packet_files *files, segment_visitor *visit, void *user, pass_report *report);

#endif
