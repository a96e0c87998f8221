/* Reads our own format. */
#include "capture/formats.h"
#include "support/user_file.h"

#include <cjson/cJSON.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#define NOT_A_CAPTURE "this is no capture: it is neither relaycheck's JSON Lines, nor pcap or pcapng"

typedef struct {
    const capture_reading *reading;
    unsigned line;
    bool has_header;
    uint32_t opened;
    event held; /* until the next timestamp shows whether its own is right; it owns its bytes */
    bool is_holding;
} line_reader;

static const cJSON *member(const cJSON *object, const char *name) {
    return cJSON_GetObjectItemCaseSensitive(object, name);
}

static bool number_in(const cJSON *object, const char *name, double least, double most, double *value) {
    *value = cJSON_GetNumberValue(member(object, name));
    return *value >= least && *value <= most;
}

static bool refuse_line(const line_reader *self, const char *cause) {
    return user_file_error(self->reading->error, self->reading->name, self->line, "%s", cause);
}

static bool read_run(const cJSON *run, capture_info *info) {
    static const char *const NAMES[] = {"handshake-timeout", "idle-timeout", "attempt-window",
                                        "attempts",          "packet-rate",  "max-players"};
    static const double LEAST[] = {0.001, 0.001, 0.001, 1, 1, 0};
    double values[COUNT_OF(NAMES)];
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        if (!number_in(run, NAMES[i], LEAST[i], 100000, &values[i])) {
            return false;
        }
    }
    double radius = COPROTO_INTEREST_RADIUS;
    if (member(run, "interest-radius") != NULL && !number_in(run, "interest-radius", 1, 100000, &radius)) {
        return false;
    }
    info->from_runner = true;
    info->has_dialect = cJSON_IsTrue(member(run, "dialect"));
    info->fresh_relay = cJSON_IsTrue(member(run, "fresh"));
    info->limits = (coproto_limits){llround(values[0] * COPROTO_SECOND),
                                    llround(values[1] * COPROTO_SECOND),
                                    llround(values[2] * COPROTO_SECOND),
                                    (uint32_t)values[3],
                                    (uint32_t)values[4],
                                    (uint32_t)values[5],
                                    cJSON_IsTrue(member(run, "legacy-activation")),
                                    (uint32_t)radius,
                                    COPROTO_STREAM};
    return true;
}

static bool read_time(const cJSON *object, const char *name, coproto_time *time) {
    double seconds = 0;
    bool is_sound = member(object, name) == NULL || number_in(object, name, 0, CAPTURE_MAX_SECONDS, &seconds);
    *time = is_sound ? llround(seconds * COPROTO_SECOND) : 0;
    return is_sound;
}

static bool read_cut(const cJSON *cut, capture_info *info) {
    judged_window *window = &info->window;
    const cJSON *ids = member(cut, "former-ids");
    const cJSON *id = NULL;
    size_t count = 0;
    cJSON_ArrayForEach(id, ids) {
        if (count == REMEMBERED_IDS || id->valuedouble < 1 || id->valuedouble > UINT32_MAX) {
            return false;
        }
        window->former_ids[count++] = (uint32_t)id->valuedouble;
    }
    info->is_cut = true;
    info->has_dialect |= cJSON_IsTrue(member(cut, "dialect"));
    window->lacks_players = cJSON_IsTrue(member(cut, "lacks-players"));
    return read_time(cut, "start", &window->from) && read_time(cut, "end", &window->until);
}

static bool read_standing(const cJSON *object, client_standing *known) {
    double id = 0;
    known->is_active = cJSON_IsTrue(member(object, "active"));
    known->is_host = cJSON_IsTrue(member(object, "host"));
    known->may_think_it_is_host = cJSON_IsTrue(member(object, "told-host"));
    bool is_sound = number_in(object, "id", 0, UINT32_MAX, &id) &&
                    number_in(object, "used-sequence", 0, UINT32_MAX, &known->used_sequence) &&
                    number_in(object, "forwarded-sequence", 0, UINT32_MAX, &known->forwarded_sequence);
    known->id = is_sound ? (uint32_t)id : 0;
    return is_sound;
}

static bool read_header(line_reader *self, const cJSON *header) {
    const char *format = cJSON_GetStringValue(member(header, "format"));
    double version = 0;
    if (format == NULL || strcmp(format, CAPTURE_FORMAT) != 0 ||
        !number_in(header, "version", 1, 1e9, &version)) {
        return refuse_line(self, NOT_A_CAPTURE);
    }
    if (version > CAPTURE_VERSION) {
        return user_file_error(self->reading->error, self->reading->name, self->line,
                               "the capture is of version %g, newer than the %d that this relaycheck reads",
                               version, CAPTURE_VERSION);
    }
    if (!number_in(header, "epoch", 0, 1e11, &self->reading->info->epoch)) {
        return refuse_line(self, "`epoch` must be a Unix time");
    }
    const cJSON *run = member(header, "run");
    const cJSON *cut = member(header, "cut");
    self->has_header = true;
    if (run != NULL && !read_run(run, self->reading->info)) {
        return refuse_line(self, "`run` lacks a limit, or has one out of range");
    }
    self->reading->info->limits.transport =
        version >= VERSION_OF_MESSAGES && cJSON_IsTrue(member(header, "messages")) ? COPROTO_MESSAGES
                                                                                   : COPROTO_STREAM;
    return cut == NULL || read_cut(cut, self->reading->info) ||
           refuse_line(self, "`cut` has a time or an id out of range");
}

/* In place. */
static bool decode_hex(char *digits, size_t *length) {
    size_t count = strlen(digits);
    if (count % 2 != 0 || strspn(digits, "0123456789abcdefABCDEF") != count) {
        return false;
    }
    for (*length = 0; *length < count / 2; ++*length) {
        digits[*length] =
            (char)strtoul((char[]){digits[2 * *length], digits[2 * *length + 1], '\0'}, NULL, 16);
    }
    return true;
}

static bool read_envelope(const cJSON *object, envelope *read) {
    char *header = cJSON_GetStringValue(member(object, "header"));
    size_t length = 0;
    *read = (envelope){.is_message = true, .is_unreliable = cJSON_IsTrue(member(object, "unreliable"))};
    if (header == NULL) {
        return member(object, "header") == NULL;
    }
    if (!decode_hex(header, &length) || coproto_header_length(header, length) != length) {
        return false;
    }
    memcpy(read->header, header, length);
    read->header_length = (uint8_t)length;
    return true;
}

static void give(const line_reader *self, event happened, coproto_time next) {
    happened.time = steady_clock_take(&self->reading->info->clock, happened.time, next, happened.place);
    self->reading->listener(self->reading->user, &happened);
}

static void give_held(line_reader *self, coproto_time next) {
    if (self->is_holding) {
        give(self, self->held, next);
        free((char *)self->held.bytes);
        self->is_holding = false;
    }
}

static void take_event(line_reader *self, event happened) {
    give_held(self, happened.time);
    if (steady_clock_doubts(&self->reading->info->clock, happened.time)) {
        happened.bytes = memory_copy(happened.bytes, happened.length);
        self->held = happened;
        self->is_holding = true;
    } else {
        give(self, happened, happened.time);
    }
}

static bool read_event(line_reader *self, const cJSON *object) {
    const char *word = cJSON_GetStringValue(member(object, "event"));
    event happened = {.place = self->line,
                      .reset = cJSON_IsTrue(member(object, "reset")),
                      .midway = cJSON_IsTrue(member(object, "midway")),
                      .follows_clock_jump = cJSON_IsTrue(member(object, "jump"))};
    while (word != NULL && happened.kind < COUNT_OF(CAPTURE_WORDS) &&
           strcmp(word, CAPTURE_WORDS[happened.kind]) != 0) {
        happened.kind++;
    }
    if (word == NULL || happened.kind == COUNT_OF(CAPTURE_WORDS)) {
        return refuse_line(self, "`event` is missing, or is no known one");
    }
    double time = 0;
    double connection = 0;
    if (!number_in(object, "t", 0, CAPTURE_MAX_SECONDS, &time)) {
        return refuse_line(self, "`t` must be the seconds since `epoch`");
    }
    bool opens = happened.kind == EVENT_OPEN;
    if (event_has_connection(&happened) &&
        !number_in(object, "c", opens ? self->opened : 0, self->opened - (opens ? 0.0 : 1.0), &connection)) {
        return refuse_line(self,
                           "`c` must be a connection that was opened; they count from 0, in that order");
    }
    char *hex = cJSON_GetStringValue(member(object, "hex"));
    happened.bytes = hex != NULL ? hex : cJSON_GetStringValue(member(object, "data"));
    happened.length = happened.bytes != NULL ? strlen(happened.bytes) : 0;
    if (hex != NULL && !decode_hex(hex, &happened.length)) {
        return refuse_line(self, "`hex` must be pairs of hex digits");
    }
    if (happened.bytes == NULL && event_has_traffic(&happened)) {
        return refuse_line(self, "it has neither `data` nor `hex`");
    }
    bool has_messages = self->reading->info->limits.transport == COPROTO_MESSAGES;
    if (has_messages && event_has_traffic(&happened) && !read_envelope(object, &happened.message)) {
        return refuse_line(self, "`header` must be the hex digits of up to 12 bytes that start with COG2");
    }
    if (has_messages && event_is_gap(&happened)) {
        return refuse_line(self, "a capture of messages has no gaps");
    }
    if (event_is_gap(&happened) && !read_time(object, "until", &happened.until)) {
        return refuse_line(self, "`until` must be the seconds since `epoch`");
    }
    client_standing known = {0};
    if (happened.kind == EVENT_STANDING) {
        happened.bytes = (const char *)&known;
        happened.length = sizeof known;
        if (!read_standing(object, &known)) {
            return refuse_line(self,
                               "a `standing` needs an `id` and both sequences, each a number of 32 bits");
        }
    }
    self->opened += opens;
    happened.time = llround(time * COPROTO_SECOND);
    happened.connection = (uint32_t)connection;
    take_event(self, happened);
    return true;
}

static bool read_line(line_reader *self, const char *line, bool is_last) {
    size_t length = strlen(line);
    if (strspn(line, " \t\r\n") == length) {
        return true;
    }
    cJSON *object = cJSON_ParseWithLengthOpts(line, length + 1, NULL, true);
    bool read = true;
    if (!self->has_header) {
        read = read_header(self, object);
    } else if (object != NULL) {
        read = read_event(self, object);
    } else if (is_last) {
        LIST_ADD(self->reading->info->remarks,
                 string_printf("Line %u, the last, was cut off, and is left out.", self->line));
    } else {
        read = refuse_line(self, length + 1 == CAPTURE_MAX_LINE ? "the line is longer than 2 MB"
                                                                : "the line is no JSON");
    }
    cJSON_Delete(object);
    return read;
}

bool lines_read(const capture_reading *reading) {
    line_reader self = {.reading = reading};
    gzFile in = gzopen(reading->path, "rb");
    if (in == NULL) {
        return refuse_line(&self, strerror(errno));
    }
    char *line = memory_new(CAPTURE_MAX_LINE);
    bool read = true;
    while (read && !reading->info->is_abandoned && gzgets(in, line, CAPTURE_MAX_LINE) != NULL) {
        self.line++;
        read = read_line(&self, line, gzeof(in) != 0);
    }
    free(line);
    give_held(&self, self.held.time);
    int status = Z_OK;
    gzerror(in, &status);
    if (read && status != Z_OK && status != Z_BUF_ERROR) {
        read = refuse_line(&self, status == Z_ERRNO ? strerror(errno) : "its gzip data is damaged");
    }
    gzclose(in);
    return read && (self.has_header || refuse_line(&self, "this is no capture: it is empty"));
}
