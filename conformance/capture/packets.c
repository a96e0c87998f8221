/* Reads pcap and pcapng, through libpcap. */
#include "capture/flows.h"
#include "capture/formats.h"
#include "support/user_file.h"

#include <math.h>
#include <pcap/pcap.h>
#include <stdlib.h>
#include <string.h>

enum { PACKETS_TO_SAMPLE = 1000000, CONVINCING_SCORE = 1000 };

/* Returns false to stop. */
typedef bool segment_visitor(void *user, dated_segment next);

static bool for_each_segment(const capture_reading *reading, segment_visitor *visit, void *user) {
    char cause[PCAP_ERRBUF_SIZE];
    pcap_t *file = pcap_open_offline_with_tstamp_precision(reading->path, PCAP_TSTAMP_PRECISION_NANO, cause);
    if (file == NULL) {
        return user_file_error(reading->error, reading->path, 0, "%s", cause);
    }
    int link_type = pcap_datalink(file);
    bool known =
        segment_link_is_known(link_type) ||
        user_file_error(reading->error, reading->path, 0, "link type %d is not supported", link_type);
    struct pcap_pkthdr *header;
    const uint8_t *frame;
    dated_segment next = {0};
    int status = 0;
    while (known && !reading->info->is_abandoned && (status = pcap_next_ex(file, &header, &frame)) == 1) {
        if (++next.place == 1) {
            /* A second early, since packets can be stored out of order. */
            reading->info->epoch = (double)header->ts.tv_sec - 1;
        }
        double seconds = (double)header->ts.tv_sec - reading->info->epoch;
        if (fabs(seconds) < CAPTURE_MAX_SECONDS && header->ts.tv_usec >= 0) {
            next.time = (coproto_time)seconds * COPROTO_SECOND + header->ts.tv_usec % COPROTO_SECOND;
        }
        if (segment_parse(link_type, frame, header->caplen, header->len, &next.piece) && !visit(user, next)) {
            break;
        }
    }
    free(reading->info->remark);
    reading->info->remark = NULL;
    if (status == PCAP_ERROR) {
        reading->info->remark = string_printf("Nothing after packet %llu could be read: %s.",
                                              (unsigned long long)next.place, pcap_geterr(file));
    }
    pcap_close(file);
    return known;
}

static bool contains(const segment *piece, const char *word) {
    return memmem(piece->bytes, piece->captured, word, strlen(word)) != NULL;
}

/* The relay is the end that is connected to, says welcome, and adds playerId. */
static bool score_ports(void *user, dated_segment next) {
    uint32_t *scores = user;
    const segment *piece = &next.piece;
    uint16_t port = piece->to.port;
    if (contains(piece, "\"welcome\"")) {
        scores[port = piece->from.port] += 100;
    } else if (contains(piece, "\"type\"")) {
        bool is_whole = piece->captured == piece->length;
        port = contains(piece, "\"playerId\"") ? piece->from.port : port;
        scores[port] += is_whole ? 10 : 1;
        scores[piece->from.port] += !is_whole && port != piece->from.port;
    }
    return next.place < PACKETS_TO_SAMPLE && scores[port] < CONVINCING_SCORE;
}

static bool find_port(const capture_reading *reading) {
    uint32_t *scores = memory_new((UINT16_MAX + 1) * sizeof *scores);
    bool read = for_each_segment(reading, score_ports, scores);
    uint16_t best = 0;
    for (unsigned port = 1; port <= UINT16_MAX; port++) {
        best = scores[port] > scores[best] ? (uint16_t)port : best;
    }
    free(scores);
    reading->info->port = best;
    return read &&
           (best != 0 || user_file_error(reading->error, reading->path, 0,
                                         "no traffic of a relay shows in it; give the port with --port"));
}

typedef struct {
    flow_table flows;
    steady_clock *clock;
    dated_segment held; /* until the next timestamp shows whether its own is right; it owns its bytes */
    bool is_holding;
} segment_reader;

static void give(segment_reader *self, dated_segment taken, coproto_time next) {
    taken.time = steady_clock_take(self->clock, taken.time, next, taken.place);
    flows_take(&self->flows, taken);
}

static void give_held(segment_reader *self, coproto_time next) {
    if (self->is_holding) {
        give(self, self->held, next);
        free((void *)self->held.piece.bytes);
        self->is_holding = false;
    }
}

static bool take(void *user, dated_segment next) {
    segment_reader *self = user;
    give_held(self, next.time);
    if (steady_clock_doubts(self->clock, next.time)) {
        next.piece.bytes = (void *)memory_copy(next.piece.bytes, next.piece.captured);
        self->held = next;
        self->is_holding = true;
    } else {
        give(self, next, next.time);
    }
    return true;
}

bool packets_read(const capture_reading *reading) {
    reading->info->place_name = "packet";
    if (reading->info->port == 0 && !find_port(reading)) {
        return false;
    }
    segment_reader self = {
        .flows = {.port = reading->info->port, .out = {.listener = reading->listener, .user = reading->user}},
        .clock = &reading->info->clock};
    bool read = for_each_segment(reading, take, &self);
    give_held(&self, self.held.time);
    flows_finish(&self.flows);
    return read &&
           (self.flows.opened > 0 || user_file_error(reading->error, reading->path, 0,
                                                     "it has no connection to port %u", self.flows.port));
}
