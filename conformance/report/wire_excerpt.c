#include "report/wire_excerpt.h"

#include "support/text.h"

#include <stdlib.h>
#include <string.h>

enum { LINES_SHOWN = 10, BYTES_SHOWN = 240 };

/* A line of either direction, however many reads or writes it took, or an event without bytes. */
typedef struct {
    const event *last; /* the event that completed it */
    const char *bytes;
    size_t length;
    bool unended; /* it has no LF */
} wire_line;

typedef void line_visitor(void *user, const wire_line *line);

typedef struct {
    text bytes;
    const event *last;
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
    wire_line line = {partial->last, text_string(&partial->bytes), partial->bytes.length, unended};
    cutter->visit(cutter->user, &line);
    text_clear(&partial->bytes);
}

static void cut_bytes(line_cutter *cutter, const event *happened) {
    partial_line *partial = partial_of(cutter, happened->connection, happened->kind);
    partial->last = happened;
    for (size_t done = 0; done < happened->length;) {
        const char *start = happened->bytes + done;
        const char *end = memchr(start, '\n', happened->length - done);
        size_t length = end != NULL ? (size_t)(end - start) : happened->length - done;
        text_add(&partial->bytes, start, length);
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
    if (happened->kind == EVENT_CLIENT_CLOSE || happened->kind == EVENT_RELAY_CLOSE) {
        end_line(cutter, partial_of(cutter, happened->connection, EVENT_SEND), true);
    }
    if (happened->kind == EVENT_RELAY_CLOSE) {
        end_line(cutter, partial_of(cutter, happened->connection, EVENT_RECEIVE), true);
    }
    if (happened->kind < EVENT_SETTLED) {
        cutter->visit(cutter->user, &(wire_line){happened, happened->bytes, happened->length, false});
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

static line_fit fit_of(const wire_line *line, const finding *found) {
    if (found->overdue || line->last->connection != found->connection) {
        return FIT_NONE;
    }
    if (line->last->kind == EVENT_RECEIVE && line->length > 1 && found->actual != NULL &&
        memmem(found->actual, strlen(found->actual), line->bytes, line->length) != NULL) {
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

typedef struct {
    const transcript *record;
    int name_width;
    size_t seen, marked;
    wire_excerpt lines;
} excerpt_writer;

static text name_of(const transcript *record, uint32_t connection) {
    text name = {0};
    const char *given = transcript_name(record, connection);
    if (given != NULL) {
        text_add_printable(&name, given, strlen(given), BYTES_SHOWN);
    } else {
        text_printf(&name, "#%u", connection);
    }
    return name;
}

static int widest_name(const transcript *record) {
    size_t widest = 0;
    for (uint32_t i = 0; i < record->names.count; i++) {
        text name = name_of(record, i);
        widest = name.length > widest ? name.length : widest;
        text_free(&name);
    }
    return (int)widest;
}

static text start_line(const excerpt_writer *writer, coproto_time time, uint32_t connection) {
    text out = {0};
    text name = name_of(writer->record, connection);
    coproto_time elapsed = time - writer->record->events.items[0].time;
    text_printf(&out, "%s %8.1f ms  %-*s ", writer->seen == writer->marked ? "=>" : "  ",
                (double)elapsed / (double)COPROTO_MILLISECOND, writer->name_width, text_string(&name));
    text_free(&name);
    return out;
}

static const char *what_happened(const wire_line *line) {
    switch (line->last->kind) {
    case EVENT_OPEN:
        return line->length > 0 ? "opens from " : "opens";
    case EVENT_SEND:
        return "> ";
    case EVENT_CLIENT_CLOSE:
        return line->last->reset ? "resets" : "closes";
    case EVENT_RELAY_CLOSE:
        return line->last->reset ? "is reset by the relay" : "is closed by the relay";
    case EVENT_STALL:
        return "stops reading";
    case EVENT_RESUME:
        return "reads again";
    default:
        return "< ";
    }
}

static void write_line(void *user, const wire_line *line) {
    excerpt_writer *writer = user;
    writer->seen++;
    if (writer->seen > writer->marked || writer->seen + LINES_SHOWN <= writer->marked) {
        return;
    }
    text out = start_line(writer, line->last->time, line->last->connection);
    text_add_string(&out, what_happened(line));
    text_add_printable(&out, line->bytes, line->length, BYTES_SHOWN);
    text_add_string(&out, line->unended ? " [no LF]" : "");
    LIST_ADD(writer->lines, out.bytes);
}

wire_excerpt wire_excerpt_of(const transcript *record, const finding *found) {
    if (record->events.count == 0) {
        return (wire_excerpt){0};
    }
    mark_search search = {.found = found};
    for_each_line(record, found->time, consider_line, &search);

    bool at_a_line = search.best != FIT_NONE;
    excerpt_writer writer = {.record = record,
                             .name_width = widest_name(record),
                             .marked = at_a_line ? search.marked : search.seen + 1};
    for_each_line(record, found->time, write_line, &writer);
    if (!at_a_line) {
        writer.seen++;
        text out = start_line(&writer, found->time, found->connection);
        text_add_string(&out, found->overdue ? "has waited in vain" : "is where it shows");
        LIST_ADD(writer.lines, out.bytes);
    }
    return writer.lines;
}

void wire_excerpt_free(wire_excerpt *excerpt) {
    for (size_t i = 0; i < excerpt->count; i++) {
        free(excerpt->items[i]);
    }
    free(excerpt->items);
    *excerpt = (wire_excerpt){0};
}
