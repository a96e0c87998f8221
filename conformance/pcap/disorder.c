#include "pcap/disorder.h"

#include "pcap/flow_map.h"

#include <stdlib.h>

enum { ENOUGH_VOTES = 16 };

typedef struct {
    uint64_t step; /* the number of steps back before its last segment, plus 1; 0 if it has sent none */
    uint32_t reach, acknowledged;
} direction;

typedef struct {
    flow_entry entry;
    direction directions[2];
} known_flow;

/* After a step back, the first segment of each known direction votes. */
typedef struct {
    flow_map flows;
    packet_files found;
    coproto_time latest;
    size_t file;
    uint64_t steps;
    bool is_voting;
    stretch at_step;
    unsigned for_clock, for_disorder;
    bool starts_file; /* its timestamps are then believed, unless TCP speaks against them */
} search;

static void end_vote(search *self) {
    if (self->is_voting && self->for_disorder + self->starts_file > self->for_clock) {
        LIST_ADD(self->found.later_stretches, self->at_step);
    }
    self->is_voting = false;
    self->for_clock = self->for_disorder = 0;
}

static void forget_oldest(search *self) {
    flow_entry *oldest = self->flows.oldest;
    flow_map_remove(&self->flows, oldest);
    free(oldest);
}

static void vote(search *self, const direction *own, const direction *other, const segment *piece) {
    if (own->step == 0) {
        self->for_disorder += other->step != 0 && other->step <= self->steps;
    } else if (sequence_distance(own->reach, piece->sequence) < 0 || segment_has(piece, SEGMENT_SYN) ||
               sequence_distance(own->acknowledged, piece->acknowledged) < 0) {
        self->for_disorder++;
    } else {
        self->for_clock += own->reach == piece->sequence;
    }
    if (self->for_clock + self->for_disorder == ENOUGH_VOTES) {
        end_vote(self);
    }
}

static bool take(void *user, const segment *piece, const stretch *where) {
    search *self = user;
    if (piece->time < self->latest - (where->file == self->file ? SMALL_STEP : 0)) {
        end_vote(self);
        self->steps++;
        self->is_voting = true;
        self->at_step = *where;
        self->starts_file = where->file != self->file;
        self->latest = 0;
    }
    self->latest = piece->time > self->latest ? piece->time : self->latest;
    self->file = where->file;
    known_flow *of = (known_flow *)flow_map_find(&self->flows, piece);
    if (of == NULL) {
        if (flow_map_is_full(&self->flows)) {
            forget_oldest(self);
        }
        of = memory_new(sizeof *of);
        flow_map_add(&self->flows, &of->entry, piece);
    }
    int side = flow_side_of(&of->entry, piece);
    direction *own = &of->directions[side];
    if (self->is_voting && own->step <= self->steps) {
        vote(self, own, &of->directions[1 - side], piece);
    }
    /* A SYN acknowledges nothing, so whatever follows it is no step back. */
    const direction *other = &of->directions[1 - side];
    *own = (direction){self->steps + 1, segment_reach(piece),
                       segment_has(piece, SEGMENT_ACK) ? piece->acknowledged : other->reach};
    return self->found.later_stretches.count < MOST_STRETCHES;
}

bool disorder_find_stretches(packet_files *files) {
    search self = {.found = *files};
    pass_report unused;
    for_each_segment(files, take, &self, &unused);
    end_vote(&self);
    while (self.flows.count > 0) {
        forget_oldest(&self);
    }
    free(self.flows.buckets);
    *files = self.found;
    return files->later_stretches.count < MOST_STRETCHES;
}
