#include "capture/formats.h"
#include "capture/pauses.h"
#include "support/user_file.h"

#include <cjson/cJSON.h>
#include <errno.h>
#include <string.h>

static bool is_pcap(const unsigned char *start) {
    static const uint32_t MAGICS[] = {0xA1B2C3D4, 0xA1B23C4D, 0x0A0D0D0A};
    uint32_t magic;
    memcpy(&magic, start, sizeof magic);
    for (size_t i = 0; i < COUNT_OF(MAGICS); i++) {
        if (magic == MAGICS[i] || __builtin_bswap32(magic) == MAGICS[i]) {
            return true;
        }
    }
    return false;
}

capture_kind capture_kind_of(const char *path) {
    char start[16384] = {0};
    FILE *in = fopen(path, "rbe");
    if (in == NULL) {
        return CAPTURE_NONE;
    }
    size_t length = fread(start, 1, sizeof start, in);
    fclose(in);
    if (is_pcap((const unsigned char *)start)) {
        return CAPTURE_PCAP;
    }
    if (memcmp(start, "\x1f\x8b", 2) == 0) {
        return CAPTURE_GZIP;
    }
    cJSON *header = cJSON_ParseWithLength(start, length);
    const char *format = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(header, "format"));
    capture_kind kind = CAPTURE_NONE;
    if (format != NULL && strcmp(format, CAPTURE_FORMAT) == 0) {
        kind = cJSON_HasObjectItem(header, "run") ? CAPTURE_SAVED : CAPTURE_RECORDED;
    }
    cJSON_Delete(header);
    return kind;
}

bool capture_read(const char *path, uint16_t port, capture_info *info, capture_listener *listener, void *user,
                  text *error) {
    *info = (capture_info){.limits = coproto_limits_standard(), .port = port, .place_name = "line"};
    pause_filter filter = {.info = info, .listener = listener, .user = user};
    const capture_reading reading = {path, info, pause_filter_take, &filter, error};
    FILE *in = fopen(path, "rbe");
    if (in == NULL) {
        return user_file_error(error, path, 0, "%s", strerror(errno));
    }
    unsigned char start[4] = {0};
    size_t length = fread(start, 1, sizeof start, in);
    bool read = false;
    if (ferror(in) || fseek(in, 0, SEEK_SET) != 0) {
        user_file_error(error, path, 0, "cannot be read as a file: %s", strerror(errno));
    } else if (length > 1 && start[0] + start[1] == 0xFF + 0xFE) {
        user_file_error(error, path, 0, "it is UTF-16; a capture is UTF-8");
    } else {
        read = is_pcap(start) ? packets_read(&reading) : lines_read(&reading, in);
    }
    pause_filter_finish(&filter);
    fclose(in);
    return read;
}
