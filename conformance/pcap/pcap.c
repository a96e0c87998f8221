#include "pcap/pcap.h"

#include "pcap/disorder.h"
#include "pcap/flows.h"

#include <stdlib.h>

/* The least lateness that a capture shows falls short of the true one by the relay's quickest answer. */
#define MOST_ANSWER_TIME (20 * COPROTO_MILLISECOND)

struct pcap_capture {
    packet_files files;
    const char *const *names;
    survey surveyed;
    server_list relay;
    stamp_check from_clients, from_relay;
    bool keeps_file_order; /* the clock has made a small step back, so the timestamps would give a wrong order
                            */
    bool lacks_closes, lacks_handshakes;
    coproto_time client_lead; /* by how much the clients' segments are dated back */
};

typedef struct {
    const pcap_capture *of;
    capture_info *info;
    coproto_time epoch;
    segment held; /* until the next timestamp shows whether its own is right; it owns its bytes */
    bool is_holding;
    coproto_time last_time, tie_breaks; /* segments of one time get nanoseconds apart, to keep their order */
    time_queue unsorted;
    flow_table flows;
} reader;

/* To the judge, a line that was sent early is one that took long on its way, which is no fault. */
static void sum_up(pcap_capture *self) {
    bool has_close = false;
    bool has_bare_segment = false;
    bool tells_of_leave = false;
    for (size_t i = 0; i < self->relay.count; i++) {
        const server *each = self->relay.items[i];
        stamp_check_add(&self->from_clients, &each->from_clients);
        stamp_check_add(&self->from_relay, &each->from_relay);
        has_close |= each->has_close;
        has_bare_segment |= each->has_bare_segment;
        tells_of_leave |= each->tells_of_leave;
    }
    self->lacks_closes = !has_close && (!has_bare_segment || tells_of_leave);
    self->lacks_handshakes = !has_bare_segment;
    self->keeps_file_order = self->from_clients.runs_backward || self->from_relay.runs_backward;
    coproto_time late =
        self->keeps_file_order ? self->from_clients.stored_lateness : self->from_clients.lateness;
    self->client_lead =
        late > 0 ? late + (late < MOST_ANSWER_TIME ? late : MOST_ANSWER_TIME) + COPROTO_MILLISECOND : 0;
}

static bool check_direction(const stamp_check *sent, const char *name, text *cause) {
    if (sent->segments == 0 && sent->answers > 0) {
        return refuse(cause,
                      "it has only one direction: no packet from the %s is in it; capture both, as with "
                      "`tcpdump port N`",
                      name);
    }
    return sent->very_late < 2 || 2 * sent->very_late <= sent->late_samples ||
           refuse(cause,
                  "the timestamps of the packets from the %s are over a second late; capture both directions "
                  "on the relay's own machine",
                  name);
}

pcap_capture *pcap_capture_open(const char *const *paths, const char *const *names, size_t count,
                                relay_wish wish, int (*interrupted)(void), text *cause) {
    pcap_capture *self = memory_new(sizeof *self);
    self->files = (packet_files){.paths = paths, .file_count = count};
    self->names = names;
    self->surveyed = survey_of(&self->files, wish.port, interrupted);
    bool is_sound =
        !self->surveyed.report.steps_back || disorder_find_stretches(&self->files) ||
        refuse(cause, "its packets are out of order in over %d places; sort them with `reordercap`",
               MOST_STRETCHES);
    if (is_sound && self->files.later_stretches.count > 0) {
        survey_free(&self->surveyed);
        self->surveyed = survey_of(&self->files, wish.port, interrupted);
    }
    is_sound = is_sound && relay_choose(&self->surveyed, wish, &self->relay, cause);
    sum_up(self);
    if (!is_sound || !check_direction(&self->from_relay, "relay", cause) ||
        !check_direction(&self->from_clients, "clients", cause)) {
        pcap_capture_free(self);
        return NULL;
    }
    return self;
}

void pcap_capture_free(pcap_capture *self) {
    free(self->files.later_stretches.items);
    free(self->relay.items);
    survey_free(&self->surveyed);
    free(self);
}

static bool is_relay(const pcap_capture *self, const segment_end *end) {
    size_t i = 0;
    while (i < self->relay.count && !ends_are_same(&self->relay.items[i]->end, end)) {
        i++;
    }
    return i < self->relay.count;
}

static void release(reader *self, coproto_time moment) {
    for (segment *first; (first = time_queue_take(&self->unsorted, moment)) != NULL; free(first)) {
        flows_take(&self->flows, first, is_relay(self->of, &first->to));
    }
}

static void sort_in(reader *self, segment *piece, coproto_time next_stamp) {
    const pcap_capture *of = self->of;
    steady_clock *clock = &self->info->clock;
    coproto_time now = steady_clock_take(clock, piece->time, next_stamp, piece->place);
    coproto_time disorder = of->keeps_file_order ? 0 : of->surveyed.disorder;
    coproto_time own = piece->time + clock->offset;
    bool from_client = is_relay(of, &piece->to);
    if (!from_client && !is_relay(of, &piece->from)) {
        return;
    }
    coproto_time time = own < now && own >= now - disorder ? own : now;
    self->tie_breaks = time == self->last_time ? self->tie_breaks + 2 : 0;
    self->last_time = time;
    piece->time = time + self->tie_breaks - (from_client ? of->client_lead : 0);
    coproto_time settled = now + self->tie_breaks - disorder - of->client_lead;
    release(self, settled + 1);
    if (piece->time <= settled) {
        flows_take(&self->flows, piece, from_client);
        return;
    }
    segment *kept = time_queue_add(&self->unsorted, piece->time, sizeof *kept + piece->captured);
    *kept = *piece;
    kept->bytes = memcpy(kept + 1, piece->bytes, piece->captured);
}

static void give_held(reader *self, coproto_time next_stamp) {
    if (self->is_holding) {
        sort_in(self, &self->held, next_stamp);
        free((char *)self->held.bytes);
        self->is_holding = false;
    }
}

static bool take(void *user, const segment *stored, const stretch *where) {
    (void)where;
    reader *self = user;
    segment piece = *stored;
    if (self->epoch == COPROTO_NEVER) {
        /* A second early, since packets can be stored out of order. */
        coproto_time second = piece.time > COPROTO_SECOND ? piece.time / COPROTO_SECOND - 1 : 0;
        self->epoch = second * COPROTO_SECOND;
        self->info->epoch = (double)second;
    }
    piece.time -= self->epoch;
    give_held(self, piece.time);
    if (steady_clock_doubts(&self->info->clock, piece.time)) {
        self->held = piece;
        self->held.bytes = memory_copy(piece.bytes, piece.captured);
        self->is_holding = true;
    } else {
        sort_in(self, &piece, piece.time);
    }
    return !self->info->is_abandoned;
}

static void note_unread(const pcap_capture *self, const flow_table *flows, capture_info *info) {
    const pass_report *report = &self->surveyed.report;
    if (report->trouble != NULL) {
        text name = {0};
        text_add_escaped(&name, self->names[report->troubled_file],
                         strlen(self->names[report->troubled_file]));
        LIST_ADD(info->remarks,
                 string_printf("Nothing after packet %llu of %s could be read: %s.",
                               (unsigned long long)report->last_good_frame, name.bytes, report->trouble));
        text_free(&name);
    }
    if (report->frames[FRAME_UNKNOWN_LINK] > 0) {
        LIST_ADD(info->remarks,
                 string_printf("%llu packets of link type %u, which is not supported, are left out.",
                               (unsigned long long)report->frames[FRAME_UNKNOWN_LINK],
                               report->unknown_link_type));
    }
    if (report->is_damaged && !info->is_abandoned) {
        info->shortfall =
            "the file is damaged partway; keep the sound part with `editcap -r`, or mend it with `pcapfix`";
    } else if (flows->from_clients.missing > flows->from_clients.read ||
               flows->from_relay.missing > flows->from_relay.read) {
        info->shortfall = report->snap_length > 0
                              ? "a short snap length has cut off most of the bytes; capture with `-s 0`"
                              : "most of the bytes in one direction or both were not captured; check the "
                                "filter, and raise `-B` if tcpdump dropped packets";
    }
}

static void note_mended(const pcap_capture *self, capture_info *info) {
    if (self->files.file_count > 1) {
        LIST_ADD(info->remarks,
                 string_printf("It has %zu files, and is named after the first. Packets are numbered through "
                               "all of them in the order given, as after `mergecap -a`.",
                               self->files.file_count));
    }
    if (self->surveyed.copies.count > 0) {
        LIST_ADD(info->remarks,
                 string_printf("%zu connections repeat others under translated addresses, and count once.",
                               self->surveyed.copies.count));
    }
    if (self->client_lead > 0) {
        LIST_ADD(info->remarks, string_printf("Some of the clients' packets are stamped later than their "
                                              "acknowledgements, so all are dated back by %.1f ms.",
                                              (double)self->client_lead / COPROTO_MILLISECOND));
    }
    if (self->lacks_closes) {
        LIST_ADD(info->remarks, string_printf("It has no FIN or reset, as if a filter had dropped them. A "
                                              "connection that falls silent may have ended."));
    }
}

void pcap_capture_read(const pcap_capture *self, capture_info *info, event_listener *listener, void *user) {
    reader reading = {self, info, COPROTO_NEVER,
                      .flows = {{.listener = listener, .user = user},
                                &self->surveyed.copies,
                                .lacks_closes = self->lacks_closes,
                                .lacks_handshakes = self->lacks_handshakes}};
    pass_report unused;
    info->place_name = "packet";
    info->port = self->relay.items[0]->end.port;
    for_each_segment(&self->files, take, &reading, &unused);
    give_held(&reading, reading.held.time);
    release(&reading, COPROTO_NEVER);
    time_queue_free(&reading.unsorted);
    flows_finish(&reading.flows);
    note_unread(self, &reading.flows, info);
    note_mended(self, info);
}
