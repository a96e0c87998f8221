#include "capture/capture.h"

#include "capture/formats.h"
#include "capture/pauses.h"
#include "capture/spool.h"
#include "support/user_file.h"

#include <cjson/cJSON.h>
#include <stdlib.h>
#include <string.h>

enum { START_SIZE = 16384 };

struct opened_capture {
    size_t count;
    char **names;
    stored_file *files;
    const char **paths; /* of those files that have anything in them */
    const char **path_names;
    pcap_capture *packets; /* NULL for our own format */
};

typedef struct {
    char bytes[START_SIZE];
    size_t length;
    bool is_gzip, is_damaged;
} file_start;

static void read_start(const char *path, file_start *start) {
    gzFile in = gzopen(path, "rb");
    int got = in != NULL ? gzread(in, start->bytes, sizeof start->bytes) : 0;
    start->length = got > 0 ? (size_t)got : 0;
    start->is_gzip = in != NULL && !gzdirect(in);
    start->is_damaged = got < 0;
    gzclose(in);
}

static bool is_pcap(const file_start *start) {
    return container_has_magic((const uint8_t *)start->bytes);
}

capture_kind capture_kind_of(const char *path) {
    file_start start = {0};
    read_start(path, &start);
    if (start.is_gzip || is_pcap(&start)) {
        return start.is_gzip ? CAPTURE_GZIP : CAPTURE_PCAP;
    }
    cJSON *header = cJSON_ParseWithLength(start.bytes, start.length);
    const char *format = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(header, "format"));
    capture_kind kind = CAPTURE_NONE;
    if (format != NULL && strcmp(format, CAPTURE_FORMAT) == 0) {
        kind = cJSON_HasObjectItem(header, "run") ? CAPTURE_SAVED : CAPTURE_RECORDED;
    }
    cJSON_Delete(header);
    return kind;
}

/* NULL unless it is in a form that people keep captures in, and that cannot be read here. */
static const char *foreign_form(const file_start *start) {
    static const struct {
        const char *magic, *cause;
    } FORMS[] = {
        {"\x28\xB5\x2F\xFD", "it is packed with zstd; use `zstd -dc FILE | relaycheck ... -`"},
        {"\xFD\x37zXZ", "it is packed with xz; use `xz -dc FILE | relaycheck ... -`"},
        {"BZh", "it is packed with bzip2; use `bzip2 -dc FILE | relaycheck ... -`"},
        {"\x04\x22\x4D\x18", "it is packed with lz4; use `lz4 -dc FILE | relaycheck ... -`"},
        {"PK\x03\x04", "it is a zip archive; unpack it first"},
        {"\x1F\x8B", "it is packed with gzip twice; unpack it once first"},
        {"GMBU", "it is a Network Monitor file; convert it with `editcap -F pcapng`"},
        {"snoop", "it is a snoop file; convert it with `editcap -F pcapng`"},
        {"\xFF\xFE",
         "it is UTF-16, as PowerShell's `>` writes; a capture is UTF-8, or a pcap written with `-w`"},
        {"\xFE\xFF", "it is UTF-16; a capture is UTF-8"}};
    for (size_t i = 0; i < COUNT_OF(FORMS); i++) {
        if (strncmp(start->bytes, FORMS[i].magic, strlen(FORMS[i].magic)) == 0) {
            return FORMS[i].cause;
        }
    }
    return start->is_damaged ? "its gzip data is damaged" : NULL;
}

/* A rotation may have left its last file empty. */
static bool add_file(opened_capture *self, size_t index, size_t *pcaps, text *cause) {
    if (!stored_file_open(&self->files[index], self->names[index], cause)) {
        return false;
    }
    file_start start = {0};
    read_start(self->files[index].path, &start);
    const char *foreign = foreign_form(&start);
    if (is_pcap(&start)) {
        self->paths[*pcaps] = self->files[index].path;
        self->path_names[(*pcaps)++] = self->names[index];
    } else if (foreign != NULL || (self->count > 1 && start.length > 0)) {
        return refuse(cause, "%s",
                      foreign != NULL
                          ? foreign
                          : "it is no pcap or pcapng, and only those can be parts of one capture");
    }
    return true;
}

opened_capture *capture_open(capture_request asked, text *error) {
    opened_capture *self = memory_new(sizeof *self);
    *self = (opened_capture){asked.count,
                             memory_new(asked.count * sizeof(char *)),
                             memory_new(asked.count * sizeof(stored_file)),
                             memory_new(asked.count * sizeof(char *)),
                             memory_new(asked.count * sizeof(char *)),
                             NULL};
    text cause = {0};
    size_t pcaps = 0;
    size_t blamed = 0;
    for (size_t i = 0; i < asked.count && cause.length == 0; i++) {
        self->names[i] = string_printf("%s", asked.paths[i]);
        blamed = add_file(self, i, &pcaps, &cause) ? 0 : i;
    }
    if (cause.length == 0 && pcaps > 0) {
        self->packets =
            pcap_capture_open(self->paths, self->path_names, pcaps, asked.wish, asked.interrupted, &cause);
    }
    bool is_interrupted = asked.interrupted != NULL && asked.interrupted() != 0;
    if (cause.length > 0 || is_interrupted) {
        user_file_error(error, asked.paths[blamed], 0, "%s",
                        is_interrupted ? "interrupted before any of it was judged" : cause.bytes);
        capture_close(self);
        self = NULL;
    }
    text_free(&cause);
    return self;
}

const char *capture_name(const opened_capture *self) {
    return self->names[0];
}

bool capture_read(const opened_capture *self, capture_info *info, event_listener *listener, void *user,
                  text *error) {
    *info = (capture_info){.limits = coproto_limits_standard(), .place_name = "line"};
    pause_filter filter = {.info = info, .listener = listener, .user = user};
    bool read = true;
    if (self->packets != NULL) {
        pcap_capture_read(self->packets, info, pause_filter_take, &filter);
    } else {
        read = lines_read(
            &(capture_reading){self->files[0].path, self->names[0], info, pause_filter_take, &filter, error});
    }
    pause_filter_finish(&filter);
    return read;
}

void capture_close(opened_capture *self) {
    if (self == NULL) {
        return;
    }
    if (self->packets != NULL) {
        pcap_capture_free(self->packets);
    }
    for (size_t i = 0; i < self->count; i++) {
        stored_file_free(&self->files[i]);
        free(self->names[i]);
    }
    free(self->names);
    free(self->files);
    free(self->paths);
    free(self->path_names);
    free(self);
}
