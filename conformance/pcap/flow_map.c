#include "pcap/flow_map.h"

enum { BUCKET_BITS = 12 };

static uint64_t mixed(uint64_t number) {
    number *= UINT64_C(0x9E3779B97F4A7C15);
    return (number ^ number >> 32) * UINT64_C(0xBF58476D1CE4E5B9);
}

static uint64_t end_hash(const segment_end *end) {
    uint64_t halves[2];
    memcpy(halves, end->address, sizeof halves);
    return mixed(mixed(halves[0] + ((uint64_t)end->port << 48)) + halves[1]);
}

uint64_t flow_hash(const segment_end *one, const segment_end *other) {
    return end_hash(one) + end_hash(other);
}

static flow_entry **bucket_of(flow_map *map, const segment_end *one, const segment_end *other) {
    if (map->buckets == NULL) {
        map->buckets = memory_new(sizeof(flow_entry *) << BUCKET_BITS);
    }
    return &map->buckets[flow_hash(one, other) >> (64 - BUCKET_BITS)];
}

static void unlink_use(flow_map *map, const flow_entry *entry) {
    *(entry->newer != NULL ? &entry->newer->older : &map->newest) = entry->older;
    *(entry->older != NULL ? &entry->older->newer : &map->oldest) = entry->newer;
}

static void link_as_newest(flow_map *map, flow_entry *entry) {
    entry->newer = NULL;
    entry->older = map->newest;
    *(map->newest != NULL ? &map->newest->newer : &map->oldest) = entry;
    map->newest = entry;
}

flow_entry *flow_map_find(flow_map *map, const segment *piece) {
    for (flow_entry *each = *bucket_of(map, &piece->from, &piece->to); each != NULL; each = each->chain) {
        int side = flow_side_of(each, piece);
        if (ends_are_same(&each->ends[side], &piece->from) &&
            ends_are_same(&each->ends[1 - side], &piece->to)) {
            unlink_use(map, each);
            link_as_newest(map, each);
            return each;
        }
    }
    return NULL;
}

void flow_map_add(flow_map *map, flow_entry *added, const segment *piece) {
    flow_entry **bucket = bucket_of(map, &piece->from, &piece->to);
    *added = (flow_entry){.ends = {piece->from, piece->to}, .chain = *bucket};
    *bucket = added;
    link_as_newest(map, added);
    map->count++;
}

void flow_map_remove(flow_map *map, flow_entry *removed) {
    flow_entry **link = bucket_of(map, &removed->ends[0], &removed->ends[1]);
    while (*link != removed) {
        link = &(*link)->chain;
    }
    *link = removed->chain;
    unlink_use(map, removed);
    map->count--;
}
