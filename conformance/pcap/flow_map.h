/* Finds a TCP connection's record by the two ends of any of its segments. */
#ifndef PCAP_FLOW_MAP_H
#define PCAP_FLOW_MAP_H

#include "pcap/segment.h"

/* The first member of a record. */
typedef struct flow_entry {
    segment_end ends[2]; /* the first sent the segment that it was added with */
    struct flow_entry *chain, *newer, *older;
} flow_entry;

/* Zeroed, it is empty. Once it has no entries, release it with free(map.buckets). */
typedef struct {
    flow_entry **buckets;
    flow_entry *newest, *oldest; /* by their last use */
    size_t count;
} flow_map;

/* The same for both directions. */
uint64_t flow_hash(const segment_end *one, const segment_end *other);
/* NULL if there is none. */
flow_entry *flow_map_find(flow_map *map, const segment *piece);
void flow_map_add(flow_map *map, flow_entry *added, const segment *piece);
void flow_map_remove(flow_map *map, flow_entry *removed);

/* Its owner then removes the oldest, so that memory stays flat. */
static inline bool flow_map_is_full(const flow_map *map) {
    enum { MOST_FLOWS = 8192 };
    return map->count == MOST_FLOWS;
}

/* The index of the end that sent the segment. */
static inline int flow_side_of(const flow_entry *entry, const segment *piece) {
    return ends_are_same(&entry->ends[0], &piece->from) ? 0 : 1;
}

#endif
