#include "results/wire_steps.h"

#include "support/text.h"

#include <coproto/packet.h>
#include <stdlib.h>
#include <string.h>

enum { LINES_SHOWN = 10, LINES_SEARCHED = 500, BYTES_SHOWN = 240 };

/* A line of either direction, however many reads or writes it took, or an event without bytes. */
typedef struct {
    const event *last; /* the event that completed it */
    const char *bytes;
    size_t length;
    line_framing framing;
} wire_line;

typedef void line_visitor(void *user, const wire_line *line);

typedef struct {
    text bytes;
    const event *last;
    line_framing framing;
} partial_line;

typedef struct {
    LIST(partial_line) partials; /* two a connection: sent, received */
    line_visitor *visit;
    void *user;
} line_cutter;

static partial_line *partial_of(line_cutter *cutter, uint32_t connection, event_kind direction) {
    size_t index = (size_t)connection * 2 + (direction == EVENT_RECEIVE);
    while (cutter->partials.count <= index) {
        LIST_ADD(cutter->partials, (partial_line){0});
    }
    return &cutter->partials.items[index];
}

static void end_line(line_cutter *cutter, partial_line *partial, bool unended) {
    if (unended && partial->bytes.length == 0) {
        return;
    }
    partial->framing.unended = unended;
    wire_line line = {partial->last, text_string(&partial->bytes), partial->bytes.length, partial->framing};
    cutter->visit(cutter->user, &line);
    text_clear(&partial->bytes);
    partial->framing = (line_framing){0};
}

static void add_piece(line_framing *framing, size_t size) {
    if (framing->pieces < PIECES_LISTED) {
        framing->sizes[framing->pieces] = size;
    }
    framing->pieces++;
}

static void cut_bytes(line_cutter *cutter, const event *happened) {
    partial_line *partial = partial_of(cutter, happened->connection, happened->kind);
    partial->last = happened;
    for (size_t done = 0; done < happened->length;) {
        const char *start = happened->bytes + done;
        const char *end = memchr(start, '\n', happened->length - done);
        size_t length = end != NULL ? (size_t)(end - start) : happened->length - done;
        text_add(&partial->bytes, start, length);
        add_piece(&partial->framing, length + (end != NULL));
        partial->framing.shares_write |= done > 0 && happened->kind == EVENT_SEND;
        if (end != NULL) {
            end_line(cutter, partial, false);
        }
        done += length + 1;
    }
}

static void cut_event(line_cutter *cutter, const event *happened) {
    if (happened->kind == EVENT_SEND || happened->kind == EVENT_RECEIVE) {
        cut_bytes(cutter, happened);
        return;
    }
    if (happened->kind == EVENT_CLIENT_CLOSE || happened->kind == EVENT_RELAY_CLOSE ||
        happened->kind == EVENT_SEND_GAP) {
        end_line(cutter, partial_of(cutter, happened->connection, EVENT_SEND), true);
    }
    if (happened->kind == EVENT_RELAY_CLOSE || happened->kind == EVENT_RECEIVE_GAP) {
        end_line(cutter, partial_of(cutter, happened->connection, EVENT_RECEIVE), true);
    }
    if (happened->kind != EVENT_SETTLED && happened->kind != EVENT_END) {
        cutter->visit(cutter->user, &(wire_line){happened, happened->bytes, happened->length, {0}});
    }
}

static void for_each_line(const transcript *record, coproto_time until, line_visitor *visit, void *user) {
    line_cutter cutter = {.visit = visit, .user = user};
    for (size_t i = 0; i < record->events.count && record->events.items[i].time <= until; i++) {
        cut_event(&cutter, &record->events.items[i]);
    }
    for (size_t i = 0; i < cutter.partials.count; i++) {
        end_line(&cutter, &cutter.partials.items[i], true);
        text_free(&cutter.partials.items[i].bytes);
    }
    free(cutter.partials.items);
}

/* One read may hold many lines, so the time alone does not tell which one a finding is about. */
typedef enum { FIT_NONE, FIT_SAME_MOMENT, FIT_QUOTED } line_fit;

typedef struct {
    const finding *found;
    size_t seen;
    size_t marked; /* from 1: the last of the lines that fit best */
    line_fit best;
} mark_search;

static char *printable(const char *bytes, size_t length) {
    text shown = {0};
    text_add_printable(&shown, bytes, length, BYTES_SHOWN);
    return shown.bytes;
}

static bool blames_client(const finding *found) {
    return found->rule != COPROTO_RULE_NONE && !coproto_rule_binds_relay(found->rule);
}

static bool is_quoted(const wire_line *line, const char *actual) {
    char *shown = printable(line->bytes, line->length);
    bool quoted =
        strstr(actual, shown) != NULL || memmem(actual, strlen(actual), line->bytes, line->length) != NULL;
    free(shown);
    return quoted;
}

static line_fit fit_of(const wire_line *line, const finding *found) {
    if (found->overdue || line->last->connection != found->connection) {
        return FIT_NONE;
    }
    if (line->last->kind == (blames_client(found) ? EVENT_SEND : EVENT_RECEIVE) && line->length > 1 &&
        found->actual != NULL && is_quoted(line, found->actual)) {
        return FIT_QUOTED;
    }
    return line->last->time == found->time ? FIT_SAME_MOMENT : FIT_NONE;
}

static void consider_line(void *user, const wire_line *line) {
    mark_search *search = user;
    line_fit fit = fit_of(line, search->found);
    search->seen++;
    if (fit != FIT_NONE && fit >= search->best) {
        search->best = fit;
        search->marked = search->seen;
    }
}

const step_kind STEP_KINDS[STEP_KIND_COUNT] = {
    [STEP_OPEN] = {"open", "opens", TO_RELAY},
    [STEP_SEND] = {"send", ">", TO_RELAY},
    [STEP_RECEIVE] = {"receive", "<", TO_CLIENT},
    [STEP_CLIENT_CLOSE] = {"client-close", "closes", TO_RELAY},
    [STEP_CLIENT_RESET] = {"client-reset", "resets", TO_RELAY},
    [STEP_RELAY_CLOSE] = {"relay-close", "sees the relay close its end", TO_CLIENT},
    [STEP_RELAY_RESET] = {"relay-reset", "is reset by the relay", TO_CLIENT},
    [STEP_STALL] = {"stall", "stops reading", AT_CLIENT},
    [STEP_RESUME] = {"resume", "reads again", AT_CLIENT},
    [STEP_GAP] = {"gap", "has a gap in the capture", AT_CLIENT},
    [STEP_MISSING] = {"missing", "has waited in vain", TO_CLIENT},
    [STEP_SHOWS] = {"shows", "is where it shows", AT_CLIENT},
};

const char *step_before_bytes(const step_kind *kind, const char *bytes) {
    if (kind == &STEP_KINDS[STEP_OPEN] && *bytes != '\0') {
        return " from ";
    }
    return step_is_packet(kind) ? " " : "";
}

static int kind_of(const event *happened) {
    switch (happened->kind) {
    case EVENT_OPEN:
        return STEP_OPEN;
    case EVENT_SEND:
        return STEP_SEND;
    case EVENT_RECEIVE:
        return STEP_RECEIVE;
    case EVENT_CLIENT_CLOSE:
        return happened->reset ? STEP_CLIENT_RESET : STEP_CLIENT_CLOSE;
    case EVENT_RELAY_CLOSE:
        return happened->reset ? STEP_RELAY_RESET : STEP_RELAY_CLOSE;
    case EVENT_STALL:
        return STEP_STALL;
    case EVENT_RESUME:
        return STEP_RESUME;
    default:
        return STEP_GAP;
    }
}

static char *client_name(const transcript *record, uint32_t connection) {
    const char *given = transcript_name(record, connection);
    return given != NULL ? printable(given, strlen(given)) : string_printf("#%u", connection);
}

typedef struct {
    const transcript *record;
    size_t seen, marked;
    wire_steps steps;
} step_collector;

static void add_step(step_collector *collector, int kind, const wire_line *line) {
    const transcript *record = collector->record;
    LIST_ADD(collector->steps, (wire_step){.kind = &STEP_KINDS[kind],
                                           .elapsed = line->last->time - record->events.items[0].time,
                                           .connection = line->last->connection,
                                           .client = client_name(record, line->last->connection),
                                           .bytes = printable(line->bytes, line->length),
                                           .framing = line->framing});
}

/* A relay's own status packets (O-18) would crowd out the cause of a finding that took a wait. */
static bool is_chatter(const wire_line *line) {
    coproto_packet packet;
    if (line->last->kind != EVENT_RECEIVE) {
        return false;
    }
    memory_require(coproto_validate(line->bytes, line->length, COPROTO_FROM_RELAY, &packet));
    bool is_unknown = packet.type == COPROTO_UNKNOWN_TYPE;
    coproto_packet_free(&packet);
    return is_unknown;
}

static void free_step(wire_step *step) {
    free(step->client);
    free(step->bytes);
}

static void collect_line(void *user, const wire_line *line) {
    step_collector *collector = user;
    wire_steps *steps = &collector->steps;
    collector->seen++;
    if (collector->seen > collector->marked || collector->seen + LINES_SEARCHED <= collector->marked ||
        (collector->seen + 1 < collector->marked && is_chatter(line))) {
        return;
    }
    add_step(collector, kind_of(line->last), line);
    /* Room is left for the mark, if that is not a line. */
    if (steps->count + (collector->seen < collector->marked) > LINES_SHOWN) {
        free_step(steps->items);
        memmove(steps->items, steps->items + 1, --steps->count * sizeof *steps->items);
    }
}

wire_steps wire_steps_of(const transcript *record, const finding *found) {
    if (record->events.count == 0) {
        return (wire_steps){0};
    }
    mark_search search = {.found = found};
    for_each_line(record, found->time, consider_line, &search);

    bool at_a_line = search.best != FIT_NONE;
    step_collector collector = {.record = record, .marked = at_a_line ? search.marked : search.seen + 1};
    for_each_line(record, found->time, collect_line, &collector);
    if (!at_a_line) {
        event moment = {.time = found->time, .connection = found->connection};
        add_step(&collector, found->overdue && !blames_client(found) ? STEP_MISSING : STEP_SHOWS,
                 &(wire_line){.last = &moment, .bytes = ""});
    }
    return collector.steps;
}

void wire_steps_free(wire_steps *steps) {
    for (size_t i = 0; i < steps->count; i++) {
        free_step(&steps->items[i]);
    }
    free(steps->items);
    *steps = (wire_steps){0};
}
