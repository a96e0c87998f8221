#include "pcap/survey.h"

#include "pcap/flow_map.h"
#include "pcap/speaker.h"
#include "support/hash.h"

#include <stdlib.h>

enum { FINGERPRINTED_SEGMENTS = 4, FINGERPRINTS = 1024, MOST_SERVERS = 1000, NO_SIDE = -1 };

/* A proxy on the same machine passes bytes on within this time. */
#define SAME_MOMENT (100 * COPROTO_MILLISECOND)

typedef struct {
    speaker says;
    stamp_check stamps;
    bool was_dialled, tells_of_leave;
    unsigned fingerprints;
    bool is_repeated; /* its bytes had come by on another connection, from `original` */
    segment_end original;
} side;

typedef struct {
    flow_entry entry;
    side sides[2];
    bool has_close, has_bare_segment;
} surveyed_flow;

typedef struct {
    uint64_t hash, flow;
    uint32_t sequence;
    coproto_time time;
    segment_end from;
} fingerprint;

typedef struct {
    survey *found;
    uint16_t port;
    int (*interrupted)(void);
    flow_map flows;
    number_map server_numbers;
    fingerprint *recent;
    coproto_time latest;
    bool has_seen_close;
} surveyor;

size_t survey_relay_of(const survey *self, size_t index) {
    while (self->servers.items[index].same_as != index) {
        index = self->servers.items[index].same_as;
    }
    return index;
}

void survey_join(survey *self, size_t one, size_t other) {
    one = survey_relay_of(self, one);
    other = survey_relay_of(self, other);
    self->servers.items[one > other ? one : other].same_as = one > other ? other : one;
}

static size_t index_of(surveyor *self, const segment_end *end) {
    size_t index = number_map_rank(&self->server_numbers, flow_hash(end, end)) - 1;
    if (index == self->found->servers.count) {
        LIST_ADD(self->found->servers, (server){.end = *end, .same_as = index});
    }
    return index;
}

static server_proof proof_of(const side *own, const side *other) {
    if (other->was_dialled || speaker_is_foreign(&own->says)) {
        return HAS_THE_PORT;
    }
    if (own->says.sign == GREETS || (own->says.sign != NO_RELAY && other->says.speaks_as_client)) {
        return IS_RELAY;
    }
    bool is_spoken_to = other->says.speaks_as_client && !speaker_is_foreign(&other->says);
    return own->says.sign != NO_RELAY ? MAY_BE_RELAY : is_spoken_to ? IS_SPOKEN_TO : HAS_THE_PORT;
}

/* Of two that look alike, the one with the lower port is the server. */
static int relay_side(const surveyor *self, const surveyed_flow *of) {
    unsigned weights[2];
    for (int i = 0; i < 2; i++) {
        server_proof proof = proof_of(&of->sides[i], &of->sides[1 - i]);
        bool has_port = of->entry.ends[i].port == self->port && !of->sides[1 - i].was_dialled;
        weights[i] = proof == HAS_THE_PORT ? has_port : 8 * proof + 2 * of->sides[i].says.sign + has_port;
    }
    if (weights[0] == weights[1]) {
        return weights[0] == 0 ? NO_SIDE : of->entry.ends[1].port < of->entry.ends[0].port;
    }
    return weights[1] > weights[0];
}

static void add_connection(server *to, const surveyed_flow *of, int relay) {
    const side *own = &of->sides[relay];
    to->first_client = to->connections++ == 0 ? of->entry.ends[1 - relay] : to->first_client;
    to->has_unwelcomed |= !own->says.has_welcomed;
    if (own->says.given_id != 0 && number_map_rank(&to->given_ids, own->says.given_id) > to->ids.count) {
        LIST_ADD(to->ids, own->says.given_id);
    }
    if (own->says.named_host != 0) {
        LIST_ADD(to->named_hosts, own->says.named_host);
    }
    stamp_check_add(&to->from_relay, &own->stamps);
    stamp_check_add(&to->from_clients, &of->sides[1 - relay].stamps);
    to->has_close |= of->has_close;
    to->has_bare_segment |= of->has_bare_segment;
    to->tells_of_leave |= own->tells_of_leave;
}

static void conclude(surveyor *self, surveyed_flow *of) {
    survey *found = self->found;
    int relay = relay_side(self, of);
    if (relay != NO_SIDE && found->servers.count < MOST_SERVERS) {
        const side *own = &of->sides[relay];
        size_t index = index_of(self, &of->entry.ends[relay]);
        server *serving = &found->servers.items[index];
        server_proof proof = proof_of(own, &of->sides[1 - relay]);
        serving->proof = proof > serving->proof ? proof : serving->proof;
        if (own->is_repeated) {
            number_map_set(&found->copies, flow_hash(&of->entry.ends[0], &of->entry.ends[1]), 1);
            survey_join(found, index, index_of(self, &own->original));
        } else {
            add_connection(serving, of, relay);
        }
    }
    text_free(&of->sides[0].says.line);
    text_free(&of->sides[1].says.line);
    flow_map_remove(&self->flows, &of->entry);
    free(of);
}

/* Address translation keeps sequence numbers. A proxy does not, but a welcome with the time in it is unique.
 */
static bool repeats(const fingerprint *earlier, const fingerprint *now, const segment *piece) {
    return earlier->hash == now->hash && earlier->flow != now->flow &&
           llabs(now->time - earlier->time) < SAME_MOMENT &&
           (earlier->sequence == now->sequence ||
            (segment_contains(piece, "\"welcome\"") && segment_contains(piece, "\"serverTime\"") &&
             !ends_are_same(&earlier->from, &now->from)));
}

/* Many clients get the same bytes, so one that has had a greeting of its own is no copy. */
static void look_for_original(surveyor *self, side *own, const segment *piece) {
    fingerprint now = {hash_of(piece->bytes, piece->captured), flow_hash(&piece->from, &piece->to),
                       piece->sequence, piece->time, piece->from};
    fingerprint *earlier = &self->recent[now.hash % FINGERPRINTS];
    if (!repeats(earlier, &now, piece)) {
        *earlier = now;
    } else if (own->says.given_id == 0 || own->fingerprints == 1) {
        own->is_repeated = true;
        own->original = earlier->from;
    }
}

static surveyed_flow *flow_of(surveyor *self, const segment *piece) {
    surveyed_flow *of = (surveyed_flow *)flow_map_find(&self->flows, piece);
    if (of != NULL && of->has_close && segment_has(piece, SEGMENT_SYN) &&
        of->sides[flow_side_of(&of->entry, piece)].stamps.segments > 0) {
        conclude(self, of);
        of = NULL;
    }
    if (of == NULL) {
        if (flow_map_is_full(&self->flows)) {
            conclude(self, (surveyed_flow *)self->flows.oldest);
        }
        of = memory_new(sizeof *of);
        flow_map_add(&self->flows, &of->entry, piece);
    }
    return of;
}

static void note_order(surveyor *self, coproto_time stamp) {
    coproto_time fall = self->latest - stamp;
    if (fall <= 0 || fall > SMALL_STEP) {
        self->latest = stamp;
    } else if (fall > self->found->disorder) {
        self->found->disorder = fall;
    }
}

static bool take(void *user, const segment *piece, const stretch *where) {
    (void)where;
    surveyor *self = user;
    surveyed_flow *of = flow_of(self, piece);
    int from = flow_side_of(&of->entry, piece);
    side *own = &of->sides[from];
    note_order(self, piece->time);
    bool is_first = own->stamps.segments == 0;
    stamp_check_take(&own->stamps, &of->sides[1 - from].stamps, piece);
    speaker_take(&own->says, piece);
    /* A SYN into an open connection may be anybody's. */
    if (segment_has(piece, SEGMENT_SYN) && is_first) {
        of->sides[segment_has(piece, SEGMENT_ACK) ? from : 1 - from].was_dialled = true;
    }
    of->has_close |= segment_has(piece, SEGMENT_FIN | SEGMENT_RST);
    of->has_bare_segment |= piece->length == 0;
    self->has_seen_close |=
        of->has_close && (of->sides[0].says.sign != NO_RELAY || of->sides[1].says.sign != NO_RELAY);
    if (piece->captured > 0 && own->says.sign != NO_RELAY) {
        own->tells_of_leave |= !self->has_seen_close && segment_contains(piece, "\"disconnect\"");
        if (own->fingerprints++ < FINGERPRINTED_SEGMENTS) {
            look_for_original(self, own, piece);
        }
    }
    return self->interrupted == NULL || self->interrupted() == 0;
}

survey survey_of(const packet_files *files, uint16_t port, int (*interrupted)(void)) {
    survey found = {0};
    surveyor self = {&found, port, interrupted, .recent = memory_new(FINGERPRINTS * sizeof(fingerprint))};
    for_each_segment(files, take, &self, &found.report);
    while (self.flows.count > 0) {
        conclude(&self, (surveyed_flow *)self.flows.oldest);
    }
    free(self.flows.buckets);
    free(self.recent);
    number_map_free(&self.server_numbers);
    return found;
}

void survey_free(survey *self) {
    for (size_t i = 0; i < self->servers.count; i++) {
        number_map_free(&self->servers.items[i].given_ids);
        free(self->servers.items[i].ids.items);
        free(self->servers.items[i].named_hosts.items);
    }
    free(self->servers.items);
    number_map_free(&self->copies);
    *self = (survey){0};
}
