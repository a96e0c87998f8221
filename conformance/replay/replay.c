/* Steps go into `together` blocks, between which the runner syncs. A block ends where the recording had come
 * to rest and something changes that other clients' packets depend on, so cause and effect keep their order,
 * and races stay races. */
#include "replay/replay.h"

#include "replay/pace.h"
#include "replay/wire_text.h"
#include "support/user_file.h"

#include <stdlib.h>
#include <string.h>

#define LONGEST_BLOCK (250 * COPROTO_MILLISECOND)

/* A capture with fewer events can afford a sync after every step. */
enum { FEW_EVENTS = 400 };

typedef struct {
    size_t writes;
    double cell;
    bool closed, lost_line;
    bool is_dropped; /* the recorded relay closes it, sooner or later */
} speaker;

typedef struct {
    replay_script *made;
    const capture_summary *recorded;
    speaker *speakers;
    size_t opened;
    const event *last_needed; /* the last write that matters, or NULL */
    uint64_t place;
    bool is_short, at_rest, has_change, has_steps;
    coproto_time block_began, last_step, owed_wait;
} writer;

PRINTF_LIKE(2, 3) static void add_line(writer *self, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&self->made->script, format, arguments);
    va_end(arguments);
    text_add_string(&self->made->script, "\n");
    LIST_ADD(self->made->places, self->place);
}

static void add_wait(writer *self) {
    coproto_time milliseconds = self->owed_wait / COPROTO_MILLISECOND;
    if (milliseconds > 0) {
        add_line(self, "  wait %lldms", (long long)milliseconds);
        self->owed_wait -= milliseconds * COPROTO_MILLISECOND;
    }
}

static void begin_step(writer *self, const event *happened, bool changes, bool timed) {
    bool rested = self->at_rest || happened->time - self->last_step >= COPROTO_MILLISECOND;
    bool is_due =
        self->is_short || changes || self->has_change || happened->time - self->block_began > LONGEST_BLOCK;
    if (self->has_steps && rested && is_due && !timed) {
        add_line(self, "end");
        add_line(self, "together");
        self->block_began = happened->time;
        self->has_change = false;
    }
    self->place = happened->place;
    add_wait(self);
    self->has_change |= changes;
    self->has_steps = true;
    self->at_rest = false;
    self->last_step = happened->time;
}

/* Whether the write may change who is active, or who is relevant to whom by more than a step. */
static bool is_change(speaker *who, const char *bytes, size_t length) {
    const char *end = memchr(bytes, '\n', length);
    coproto_packet packet;
    memory_require(
        coproto_validate(bytes, end != NULL ? (size_t)(end - bytes) : length, COPROTO_FROM_CLIENT, &packet));
    bool changes = who->writes++ == 0 || !packet.usable;
    if (packet.type == COPROTO_TRANSFORM) {
        changes |= packet.members.value[COPROTO_CELL_ID] != who->cell;
        who->cell = packet.members.value[COPROTO_CELL_ID];
    }
    coproto_packet_free(&packet);
    return changes;
}

/* A relay may close a client for reasons of its own, such as a smaller capacity. What follows then tests
 * nothing. The recorded relay may have closed a client in the midst of its last writes. */
static void require_clients(writer *self, const event *sent) {
    for (uint32_t i = 0; i < self->opened; i++) {
        const speaker *who = &self->speakers[i];
        if (!who->closed && !(who->is_dropped && i == sent->connection)) {
            add_line(self, "  c%u still-open", i);
        }
    }
}

static void add_send(writer *self, const event *happened, bool timed) {
    event sent = *happened;
    speaker *who = &self->speakers[sent.connection];
    if (who->lost_line && sent.length > 0 && strncmp(sent.bytes, "{\"", 2) != 0) {
        const char *end = memchr(sent.bytes, '\n', sent.length);
        who->lost_line = end == NULL;
        sent.length -= end != NULL ? (size_t)(end + 1 - sent.bytes) : sent.length;
        sent.bytes = end != NULL ? end + 1 : sent.bytes;
    }
    if (sent.length == 0) {
        return;
    }
    who->lost_line = false;
    begin_step(self, &sent, is_change(who, sent.bytes, sent.length), timed);
    if (happened == self->last_needed) {
        require_clients(self, happened);
    }
    bool ends_line = sent.length > 1 && sent.bytes[sent.length - 1] == '\n';
    text wire = {0};
    wire_text_add(&wire, sent.bytes, sent.length - ends_line, self->recorded, self->opened);
    /* The runner does not hold a burst back for the rate. */
    add_line(self, "  c%u %s %s", sent.connection, !ends_line ? ">>" : timed ? "burst 1 >" : ">", wire.bytes);
    text_free(&wire);
    if (!ends_line) {
        /* So that the relay sees the cut. */
        self->owed_wait += COPROTO_MILLISECOND;
    }
}

static void add_event(writer *self, const event *happened, bool timed, unsigned label) {
    speaker *who = &self->speakers[happened->connection];
    bool closes = happened->kind == EVENT_CLIENT_CLOSE || happened->kind == EVENT_RELAY_CLOSE;
    if (happened->kind == EVENT_OPEN) {
        begin_step(self, happened, true, timed);
        add_line(self, label > 0 ? "  %s c%u from address%u" : "  %s c%u",
                 happened->midway ? "join" : "attempt", happened->connection, label);
        self->opened++;
        who->lost_line = happened->midway;
    } else if (happened->kind == EVENT_RECEIVE || happened->kind == EVENT_SETTLED) {
        self->at_rest = true;
    } else if (happened->kind == EVENT_SEND && !who->closed) {
        add_send(self, happened, timed);
    } else if (closes && !who->closed) {
        /* If this relay keeps a client that the recorded one closed, the client leaves by itself. */
        begin_step(self, happened, true, timed);
        if (!who->is_dropped && self->last_needed != NULL && happened < self->last_needed) {
            add_line(self, "  c%u still-open", happened->connection);
        }
        add_line(self, "  c%u %s", happened->connection, happened->reset ? "reset" : "close");
        who->closed = true;
    }
    who->lost_line |= happened->kind == EVENT_SEND_GAP;
}

/* A line that runs into a gap cannot be sent. */
static void drop_cut_lines(transcript *record, size_t connections) {
    bool *before_gap = memory_new(connections * sizeof *before_gap);
    for (size_t i = record->events.count; i-- > 0;) {
        event *each = &record->events.items[i];
        before_gap[each->connection] |= each->kind == EVENT_SEND_GAP;
        if (each->kind == EVENT_SEND && before_gap[each->connection]) {
            const char *end = memrchr(each->bytes, '\n', each->length);
            each->length = end != NULL ? (size_t)(end + 1 - each->bytes) : 0;
            before_gap[each->connection] = end == NULL;
        }
    }
    free(before_gap);
}

static bool is_mended_by_closing(const finding *found) {
    return (found->symptoms & SYMPTOM_NO_CLOSE) != 0 || found->rule == COPROTO_SES_6 ||
           found->rule == COPROTO_LIM_10;
}

/* A capture of a faulty relay matters up to its last finding, and any other to its end. Returns 0 if the
 * relay kept a client that it had to close, since a mended one will close it. The findings are those under
 * the capture's own limits, which the replay's may differ from. */
static uint64_t last_place_that_matters(audit_request asked) {
    run_results judged = {0};
    text unread = {0};
    uint64_t last = 0;
    bool must_close = false;
    audit_run((audit_request){.path = asked.path, .port = asked.port, .patience = asked.patience}, &judged,
              &unread);
    const finding_list *findings = &judged.cases.items[0].findings;
    for (size_t i = 0; i < findings->count; i++) {
        const finding *found = &findings->items[i];
        if (coproto_rule_binds_relay(found->rule)) {
            last = found->place > last ? found->place : last;
            must_close |= is_mended_by_closing(found);
        }
    }
    run_results_free(&judged);
    text_free(&unread);
    if (must_close) {
        return 0;
    }
    return last > 0 ? last : UINT64_MAX;
}

static void find_what_is_needed(writer *self, const transcript *record, uint64_t last_place) {
    bool *is_closed = memory_new(self->recorded->players.count * sizeof *is_closed);
    for (size_t i = 0; i < record->events.count; i++) {
        const event *each = &record->events.items[i];
        if (is_closed[each->connection]) {
            continue;
        }
        if (each->kind == EVENT_SEND && each->length > 0 && each->place <= last_place) {
            self->last_needed = each;
        }
        self->speakers[each->connection].is_dropped = each->kind == EVENT_RELAY_CLOSE;
        is_closed[each->connection] = each->kind == EVENT_RELAY_CLOSE || each->kind == EVENT_CLIENT_CLOSE;
    }
    free(is_closed);
}

static void write_script(const run_results *recorded, transcript *record, uint64_t last_place, bool realtime,
                         replay_script *made) {
    size_t connections = recorded->capture.players.count;
    drop_cut_lines(record, connections);
    transcript_hide_secrets(record);
    replay_pace pace = replay_pace_of(record, connections, &recorded->limits);
    writer self = {.made = made,
                   .recorded = &recorded->capture,
                   .speakers = memory_new(connections * sizeof(speaker)),
                   .is_short = record->events.count < FEW_EVENTS};
    find_what_is_needed(&self, record, last_place);
    add_line(&self, "title  The clients' side of a capture");
    add_line(&self, "fresh");
    add_line(&self, "together");
    for (size_t i = 0; i < record->events.count; i++) {
        const event *happened = &record->events.items[i];
        bool timed = realtime || pace.timed[i];
        self.owed_wait += timed && i > 0 ? happened->time - happened[-1].time : 0;
        add_event(&self, happened, timed, pace.labels[happened->connection]);
    }
    add_wait(&self);
    add_line(&self, "end");
    free(self.speakers);
    replay_pace_free(&pace);
}

static bool has_something_to_replay(const run_results *recorded, const transcript *record) {
    return transcript_has(record, EVENT_SEND) || transcript_has(record, EVENT_RELAY_CLOSE) ||
           recorded->cases.items[0].findings.count > 0;
}

bool replay_script_of(audit_request asked, bool realtime, replay_script *made, text *error) {
    transcript record = {0};
    run_results recorded = {0};
    asked.client_side = &record;
    bool read = audit_run(asked, &recorded, error) &&
                (recorded.capture.connections <= CAPTURE_MOST_LISTED ||
                 user_file_error(error, asked.path, 0, "a replay takes at most %d connections",
                                 CAPTURE_MOST_LISTED)) &&
                (has_something_to_replay(&recorded, &record) ||
                 user_file_error(error, asked.path, 0, "nothing to replay: its clients sent nothing"));
    if (read) {
        bool has_findings = recorded.cases.items[0].findings.count > 0;
        write_script(&recorded, &record, has_findings ? last_place_that_matters(asked) : UINT64_MAX, realtime,
                     made);
    }
    run_results_free(&recorded);
    transcript_free(&record);
    return read;
}

void replay_script_free(replay_script *made) {
    text_free(&made->script);
    free(made->places.items);
}
