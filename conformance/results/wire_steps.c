#include "results/wire_steps.h"

#include "support/text.h"

#include <coproto/packet.h>
#include <stdlib.h>
#include <string.h>

enum { LINES_SHOWN = 10, LINES_SEARCHED = 500, BYTES_SHOWN = 240 };

static void for_each_line(const transcript *record, coproto_time until, line_visitor *visit, void *user) {
    line_cutter cutter = {.visit = visit, .user = user};
    for (size_t i = 0; i < record->events.count && record->events.items[i].time <= until; i++) {
        line_cutter_take(&cutter, &record->events.items[i]);
    }
    line_cutter_finish(&cutter);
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
    char *shown = printable(line->whole.bytes, line->whole.length);
    bool quoted = strstr(actual, shown) != NULL ||
                  memmem(actual, strlen(actual), line->whole.bytes, line->whole.length) != NULL;
    free(shown);
    return quoted;
}

static line_fit fit_of(const wire_line *line, const finding *found) {
    if (found->overdue || line->whole.connection != found->connection) {
        return FIT_NONE;
    }
    if (line->whole.kind == (blames_client(found) ? EVENT_SEND : EVENT_RECEIVE) && line->whole.length > 1 &&
        found->actual != NULL && is_quoted(line, found->actual)) {
        return FIT_QUOTED;
    }
    return line->whole.time == found->time ? FIT_SAME_MOMENT : FIT_NONE;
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

const wire_kind WIRE_KINDS[WIRE_KIND_COUNT] = {
    [WIRE_OPEN] = {"open", "opens", TO_RELAY},
    [WIRE_SEND] = {"send", ">", TO_RELAY},
    [WIRE_RECEIVE] = {"receive", "<", TO_CLIENT},
    [WIRE_CLIENT_CLOSE] = {"client-close", "closes", TO_RELAY},
    [WIRE_CLIENT_RESET] = {"client-reset", "resets", TO_RELAY},
    [WIRE_RELAY_CLOSE] = {"relay-close", "sees the relay close its end", TO_CLIENT},
    [WIRE_RELAY_RESET] = {"relay-reset", "is reset by the relay", TO_CLIENT},
    [WIRE_STALL] = {"stall", "stops reading", AT_CLIENT},
    [WIRE_RESUME] = {"resume", "reads again", AT_CLIENT},
    [WIRE_GAP] = {"gap", "has a gap in the capture", AT_CLIENT},
    [WIRE_MISSING] = {"missing", "has waited in vain", TO_CLIENT},
    [WIRE_SHOWS] = {"shows", "is where it shows", AT_CLIENT},
};

const char *step_before_bytes(const wire_kind *kind, const char *bytes) {
    if (kind == &WIRE_KINDS[WIRE_OPEN] && *bytes != '\0') {
        return " from ";
    }
    return step_is_packet(kind) ? " " : "";
}

static int kind_of(const event *happened) {
    switch (happened->kind) {
    case EVENT_OPEN:
        return WIRE_OPEN;
    case EVENT_SEND:
        return WIRE_SEND;
    case EVENT_RECEIVE:
        return WIRE_RECEIVE;
    case EVENT_CLIENT_CLOSE:
        return happened->reset ? WIRE_CLIENT_RESET : WIRE_CLIENT_CLOSE;
    case EVENT_RELAY_CLOSE:
        return happened->reset ? WIRE_RELAY_RESET : WIRE_RELAY_CLOSE;
    case EVENT_STALL:
        return WIRE_STALL;
    case EVENT_RESUME:
        return WIRE_RESUME;
    default:
        return WIRE_GAP;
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

wire_step wire_step_of(const wire_line *line, char *client, size_t most_bytes) {
    text shown = {0};
    text_add_printable(&shown, line->whole.bytes, line->whole.length, most_bytes);
    return (wire_step){.kind = &WIRE_KINDS[kind_of(&line->whole)],
                       .elapsed = line->whole.time,
                       .connection = line->whole.connection,
                       .client = client,
                       .bytes = shown.bytes,
                       .framing = line->framing};
}

static wire_step *add_step(step_collector *collector, const wire_line *line) {
    const transcript *record = collector->record;
    wire_step added = wire_step_of(line, client_name(record, line->whole.connection), BYTES_SHOWN);
    added.elapsed -= record->events.items[0].time;
    LIST_ADD(collector->steps, added);
    return &collector->steps.items[collector->steps.count - 1];
}

/* A relay's own status packets (O-18) would crowd out the cause of a finding that took a wait. */
static bool is_chatter(const wire_line *line) {
    coproto_packet packet;
    if (line->whole.kind != EVENT_RECEIVE) {
        return false;
    }
    memory_require(coproto_validate(line->whole.bytes, line->whole.length, COPROTO_FROM_RELAY, &packet));
    bool is_unknown = packet.type == COPROTO_UNKNOWN_TYPE;
    coproto_packet_free(&packet);
    return is_unknown;
}

void wire_step_free(wire_step *step) {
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
    add_step(collector, line);
    /* Room is left for the mark, if that is not a line. */
    if (steps->count + (collector->seen < collector->marked) > LINES_SHOWN) {
        wire_step_free(steps->items);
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
        event moment = {.time = found->time, .connection = found->connection, .bytes = ""};
        add_step(&collector, &(wire_line){.whole = moment})->kind =
            &WIRE_KINDS[found->overdue && !blames_client(found) ? WIRE_MISSING : WIRE_SHOWS];
    }
    return collector.steps;
}

void wire_steps_free(wire_steps *steps) {
    for (size_t i = 0; i < steps->count; i++) {
        wire_step_free(&steps->items[i]);
    }
    free(steps->items);
    *steps = (wire_steps){0};
}
