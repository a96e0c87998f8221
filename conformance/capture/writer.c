#include "capture/writer.h"

#include "capture/formats.h"
#include "dialect/dialect.h"
#include "support/characters.h"
#include "support/output_file.h"

#include <cjson/cJSON.h>
#include <stdlib.h>
#include <string.h>

/* Escaped, this many bytes still fit a line. A longer read is cut in parts, and a longer message is in hex.
 */
enum { MOST_BYTES = CAPTURE_MAX_LINE / 8 };

static double seconds(coproto_time time) {
    return (double)time / COPROTO_SECOND;
}

static void write_flag(FILE *out, const char *name, bool is_set) {
    fprintf(out, is_set ? ",\"%s\":true" : "", name);
}

static void write_cut(FILE *out, const capture_info *info) {
    const judged_window *window = &info->window;
    fprintf(out, ",\"cut\":{\"start\":%.6f", seconds(window->from));
    fprintf(out, window->until != 0 ? ",\"end\":%.6f" : "", seconds(window->until));
    write_flag(out, "lacks-players", window->lacks_players);
    write_flag(out, "dialect", info->has_dialect);
    fputs(",\"former-ids\":[", out);
    for (size_t i = 0; i < REMEMBERED_IDS && window->former_ids[i] != 0; i++) {
        fprintf(out, i > 0 ? ",%u" : "%u", window->former_ids[i]);
    }
    fputs("]}", out);
}

static void write_standing(FILE *out, const event *happened) {
    client_standing known;
    memcpy(&known, happened->bytes, sizeof known);
    fprintf(out, ",\"id\":%u,\"used-sequence\":%.17g,\"forwarded-sequence\":%.17g", known.id,
            known.used_sequence, known.forwarded_sequence);
    write_flag(out, "active", known.is_active);
    write_flag(out, "host", known.is_host);
    write_flag(out, "told-host", known.may_think_it_is_host);
}

void capture_write_header(FILE *out, const capture_info *info) {
    const coproto_limits *limits = &info->limits;
    bool has_messages = limits->transport == COPROTO_MESSAGES;
    fprintf(out, "{\"format\":\"" CAPTURE_FORMAT "\",\"version\":%d,\"epoch\":%.6f",
            has_messages   ? VERSION_OF_MESSAGES
            : info->is_cut ? VERSION_OF_CUTS
                           : VERSION_OF_STREAMS,
            info->epoch);
    write_flag(out, "messages", has_messages);
    if (info->from_runner) {
        fprintf(out,
                ",\"run\":{\"fresh\":%s,\"handshake-timeout\":%g,\"idle-timeout\":%g,\"attempt-window\":%g,"
                "\"attempts\":%u,\"packet-rate\":%u,\"max-players\":%u,\"legacy-activation\":%s,\"interest-"
                "radius\":%.0f%s}",
                info->fresh_relay ? "true" : "false", seconds(limits->handshake_timeout),
                seconds(limits->idle_timeout), seconds(limits->attempt_window), limits->attempts_per_window,
                limits->packet_rate, limits->max_players, limits->legacy_activation ? "true" : "false",
                coproto_interest_radius(limits), info->has_dialect ? ",\"dialect\":true" : "");
    }
    if (info->is_cut) {
        write_cut(out, info);
    }
    fputs("}\n", out);
}

static void write_string(FILE *out, const char *name, const char *bytes, size_t length) {
    char *copy = memory_copy(bytes, length);
    char *printed = cJSON_PrintUnformatted(&(cJSON){.type = cJSON_String, .valuestring = copy});
    memory_require(printed != NULL);
    fprintf(out, ",\"%s\":%s", name, printed);
    cJSON_free(printed);
    free(copy);
}

static void write_hex(FILE *out, const char *name, const char *bytes, size_t length) {
    fprintf(out, ",\"%s\":\"", name);
    for (size_t i = 0; i < length; i++) {
        fprintf(out, "%02x", (unsigned char)bytes[i]);
    }
    fputc('"', out);
}

static void write_line(FILE *out, const event *happened, const char *name) {
    fprintf(out, "{\"t\":%.6f,\"c\":%u,\"event\":\"%s\"", seconds(happened->time), happened->connection,
            CAPTURE_WORDS[happened->kind]);
    write_flag(out, "unreliable", happened->message.is_unreliable);
    if (happened->message.header_length > 0) {
        write_hex(out, "header", happened->message.header, happened->message.header_length);
    }
    if (happened->kind == EVENT_STANDING) {
        write_standing(out, happened);
    } else if (happened->length == 0) {
        fputs(event_has_traffic(happened) ? ",\"data\":\"\"" : "", out);
    } else if (happened->length <= MOST_BYTES && characters_are_text(happened->bytes, happened->length)) {
        write_string(out, "data", happened->bytes, happened->length);
    } else {
        write_hex(out, "hex", happened->bytes, happened->length);
    }
    if (name != NULL && happened->kind == EVENT_OPEN) {
        write_string(out, "name", name, strlen(name));
    }
    fprintf(out, event_is_gap(happened) ? ",\"until\":%.6f" : "", seconds(happened->until));
    write_flag(out, "reset", happened->reset);
    write_flag(out, "midway", happened->midway);
    write_flag(out, "jump", happened->follows_clock_jump);
    fputs("}\n", out);
}

void capture_write_event(FILE *out, const event *happened, const char *name) {
    event part = *happened;
    for (size_t left = happened->length; left > MOST_BYTES && !part.message.is_message; left -= MOST_BYTES) {
        part.length = MOST_BYTES;
        write_line(out, &part, name);
        part.follows_clock_jump = false;
        part.bytes += MOST_BYTES;
        part.length = left - MOST_BYTES;
    }
    write_line(out, &part, name);
}

typedef struct {
    capture_info info;
    const transcript *record;
} whole_capture;

static void write_capture(FILE *out, const void *content) {
    const whole_capture *whole = content;
    const transcript *record = whole->record;
    capture_info info = whole->info;
    coproto_time start = record->events.count > 0 ? record->events.items[0].time : 0;
    info.epoch += seconds(start);
    info.has_dialect = dialect_changes_packets();
    capture_write_header(out, &info);
    transcript shown = {0};
    for (size_t i = 0; i < record->events.count; i++) {
        transcript_add(&shown, &record->events.items[i]);
    }
    transcript_hide_secrets(&shown);
    for (size_t i = 0; i < shown.events.count; i++) {
        event happened = shown.events.items[i];
        happened.time -= start;
        capture_write_event(out, &happened, transcript_name(record, happened.connection));
    }
    transcript_free(&shown);
}

bool capture_save(const char *path, capture_info info, const transcript *record) {
    return output_file_write(path, write_capture, &(whole_capture){info, record});
}
