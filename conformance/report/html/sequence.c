/* A sequence diagram. Each step is a row with a drawing of its own, placed in percent, so that the diagram
 * fits any width and the packet's text beside it can wrap. */
#include "report/html/parts.h"
#include "report/shared/wire_excerpt.h"

#include <string.h>

enum { MOST_CLIENTS = 32, LONGEST_TYPE = 24 };

/* Lane 0 is the relay's. Each client has the next, in the order of connecting. */
typedef struct {
    const cJSON *steps[MOST_CLIENTS]; /* one of each client's */
    size_t clients;
} lane_table;

static size_t clients_before(const lane_table *lanes, const cJSON *step) {
    size_t count = 0;
    while (count < lanes->clients &&
           number_field(lanes->steps[count], "connection") < number_field(step, "connection")) {
        count++;
    }
    return count;
}

static void add_lane(lane_table *lanes, const cJSON *step) {
    size_t place = clients_before(lanes, step);
    bool is_new = place == lanes->clients ||
                  number_field(lanes->steps[place], "connection") != number_field(step, "connection");
    if (is_new && lanes->clients < MOST_CLIENTS) {
        for (size_t i = lanes->clients++; i > place; i--) {
            lanes->steps[i] = lanes->steps[i - 1];
        }
        lanes->steps[place] = step;
    }
}

static double percent_of(const lane_table *lanes, size_t lane) {
    return 100 * ((double)lane + 0.5) / (double)(lanes->clients + 1);
}

static const wire_kind *kind_named(const char *name) {
    for (size_t i = 0; i < WIRE_KIND_COUNT; i++) {
        if (strcmp(WIRE_KINDS[i].name, name) == 0) {
            return &WIRE_KINDS[i];
        }
    }
    return &WIRE_KINDS[WIRE_SHOWS];
}

/* The line may be shortened or malformed, so it is searched, not parsed. */
static void write_packet_type(FILE *out, const char *line) {
    char type[LONGEST_TYPE + 1];
    char quote = 0;
    const char *member = strstr(line, "\"type\"");
    bool named =
        member != NULL && sscanf(member, "\"type\" : \"%24[^\"]%c", type, &quote) == 2 && quote == '"';
    markup(out, "%s", named ? type : "(no type)");
}

static void write_drawing(FILE *out, const lane_table *lanes, const cJSON *step, const wire_kind *kind) {
    markup(out, "<div class=\"lanes\"><svg aria-hidden=\"true\">");
    for (size_t lane = 0; lane <= lanes->clients; lane++) {
        double x = percent_of(lanes, lane);
        markup(out, "<line class=\"life\" x1=\"%.1f%%\" x2=\"%.1f%%\" y2=\"100%%\"/>", x, x);
    }
    double relay = percent_of(lanes, 0);
    double client = percent_of(lanes, 1 + clients_before(lanes, step));
    if (kind->direction != AT_CLIENT) {
        markup(out, "<line class=\"%s\" x1=\"%.1f%%\" x2=\"%.1f%%\" y1=\"23\" y2=\"23\"/>",
               step_is_packet(kind) ? "arrow" : "arrow dashed", relay, client);
    }
    static const char *const ENDS[] = {
        [TO_RELAY] = "M0 0l9-4v8z", [TO_CLIENT] = "M0 0l-9-4v8z", [AT_CLIENT] = "M-5 0l5-5 5 5-5 5z"};
    markup(out, "<svg x=\"%.1f%%\" y=\"23\"><path d=\"%s\"/></svg><text x=\"%.1f%%\" dx=\"13\" y=\"16\">",
           kind->direction == TO_RELAY ? relay : client,
           kind == &WIRE_KINDS[WIRE_MISSING] ? "M-6-6l12 12m0-12l-12 12" : ENDS[kind->direction], relay);
    if (step_is_packet(kind)) {
        write_packet_type(out, string_field(step, "bytes"));
    } else {
        markup(out, "%s", kind->name);
    }
    markup(out, "</text></svg></div>");
}

/* A stored report may hold any number. */
static size_t as_count(double number) {
    return number >= 0 && number <= UINT32_MAX ? (size_t)number : 0;
}

static void write_framing(FILE *out, const cJSON *step, const wire_kind *kind) {
    line_framing framing = {.pieces = as_count(number_field(step, "pieces")),
                            .shares_write = flag_field(step, "shares_write"),
                            .unended = flag_field(step, "unended"),
                            .message.is_unreliable = flag_field(step, "unreliable")};
    const cJSON *byte = NULL;
    cJSON_ArrayForEach(byte, cJSON_GetObjectItemCaseSensitive(step, "header")) {
        if (framing.message.header_length < COPROTO_HEADER_SIZE) {
            framing.message.header[framing.message.header_length++] =
                (char)as_count(cJSON_GetNumberValue(byte));
        }
    }
    const cJSON *sizes = cJSON_GetObjectItemCaseSensitive(step, "piece_sizes");
    for (int i = 0; i < PIECES_LISTED; i++) {
        framing.sizes[i] = as_count(cJSON_GetNumberValue(cJSON_GetArrayItem(sizes, i)));
    }
    text words = {0};
    text_add_framing(&words, kind, &framing);
    markup(out, "%s", text_string(&words));
    text_free(&words);
}

static void write_step(FILE *out, const lane_table *lanes, const cJSON *step) {
    const wire_kind *kind = kind_named(string_field(step, "event"));
    const char *client = string_field(step, "client");
    bool marked = flag_field(step, "marked");
    markup(out, "<li class=\"step%s\"><small>%.1f</small>", marked ? " marked" : "",
           1000 * number_field(step, "time"));
    write_drawing(out, lanes, step, kind);
    markup(out, "<p>");
    if (marked) {
        markup(out, "<strong class=\"sign broken\">Finding</strong> ");
    }
    if (step_is_packet(kind)) {
        markup(out, "<span class=\"spoken\">%s %s: </span>", kind->direction == TO_RELAY ? "from" : "to",
               client);
    } else {
        markup(out, "<b>%s</b> %s%s", client, kind->words,
               step_before_bytes(kind, string_field(step, "bytes")));
    }
    markup(out, "<code>%s</code>", string_field(step, "bytes"));
    write_framing(out, step, kind);
    markup(out, "</p></li>\n");
}

void html_sequence(FILE *out, const cJSON *sequence) {
    lane_table lanes = {0};
    const cJSON *step = NULL;
    cJSON_ArrayForEach(step, sequence) {
        add_lane(&lanes, step);
    }
    markup(out, "<ol class=\"sequence\" aria-label=\"Sequence diagram\">\n<li><small>ms</small><div "
                "class=\"actors\"><div><b>relay</b></div>");
    for (size_t i = 0; i < lanes.clients; i++) {
        markup(out, "<div><span>%s</span></div>", string_field(lanes.steps[i], "client"));
    }
    markup(out, "</div></li>\n");
    cJSON_ArrayForEach(step, sequence) {
        write_step(out, &lanes, step);
    }
    markup(out, "</ol>\n");
}
