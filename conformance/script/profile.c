#include "script/profile.h"

#include "script/words.h"
#include "support/memory.h"
#include "support/user_file.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_SECONDS = 3600, MAX_WHOLE = 100000 };

/* Exactly one of the three destinations is set. */
typedef struct {
    const char *key;
    coproto_time *duration;
    uint32_t *whole;
    bool *flag;
    bool given;
} setting;

static bool set_duration(const setting *chosen, const char *value, text *cause) {
    char *unit = NULL;
    double seconds = strtod(value, &unit);
    bool is_decimal = unit == value + strspn(value, "0123456789.");
    unit += strspn(unit, " \t");
    bool is_milliseconds = strcmp(unit, "ms") == 0;
    seconds /= is_milliseconds ? 1000 : 1;
    if (!is_decimal || !(is_milliseconds || *unit == '\0' || strcmp(unit, "s") == 0) || seconds < 0.1 ||
        seconds > MAX_SECONDS) {
        return refuse(cause, "%s takes a duration from 100ms to %ds, not `%s`", chosen->key, MAX_SECONDS,
                      value);
    }
    *chosen->duration = llround(seconds * COPROTO_SECOND);
    return true;
}

static bool set_whole(const setting *chosen, const char *value, text *cause) {
    unsigned long whole = strtoul(value, NULL, 10);
    if (value[strspn(value, "0123456789")] != '\0' || whole < 1 || whole > MAX_WHOLE) {
        return refuse(cause, "%s takes a whole number from 1 to %d, not `%s`", chosen->key, MAX_WHOLE, value);
    }
    *chosen->whole = (uint32_t)whole;
    return true;
}

static bool set(setting *chosen, const char *value, text *cause) {
    if (chosen->given) {
        return refuse(cause, "%s is set twice", chosen->key);
    }
    chosen->given = true;
    if (chosen->flag == NULL) {
        return chosen->duration != NULL ? set_duration(chosen, value, cause)
                                        : set_whole(chosen, value, cause);
    }
    *chosen->flag = strcmp(value, "yes") == 0;
    return *chosen->flag || strcmp(value, "no") == 0 ||
           refuse(cause, "%s takes yes or no, not `%s`", chosen->key, value);
}

static bool read_line(char *line, setting *settings, size_t count, text *cause) {
    line[strcspn(line, "#")] = '\0';
    char *equals = strchr(line, '=');
    if (equals == NULL) {
        return refuse(cause, "a line of a profile is `key = value`");
    }
    *equals = '\0';
    const char *key = line_trim(line);
    for (size_t i = 0; i < count; i++) {
        if (strcmp(key, settings[i].key) == 0) {
            return set(&settings[i], line_trim(equals + 1), cause);
        }
    }
    text_printf(cause, "unknown key `%s`; there are", key);
    for (size_t i = 0; i < count; i++) {
        text_printf(cause, "%s %s", i > 0 ? "," : "", settings[i].key);
    }
    return false;
}

static bool read_profile(user_file *file, coproto_limits *limits, text *error) {
    coproto_limits changed = *limits;
    setting settings[] = {
        {"handshake-timeout", .duration = &changed.handshake_timeout},
        {"idle-timeout", .duration = &changed.idle_timeout},
        {"attempt-window", .duration = &changed.attempt_window},
        {"attempts", .whole = &changed.attempts_per_window},
        {"packet-rate", .whole = &changed.packet_rate},
        {"max-players", .whole = &changed.max_players},
        {"legacy-activation", .flag = &changed.legacy_activation},
    };
    text cause = {0};
    bool read = true;
    for (char *line; read && (line = user_file_next(file)) != NULL;) {
        read = read_line(line, settings, COUNT_OF(settings), &cause) ||
               user_file_error(error, file->name, file->line, "%s", text_string(&cause));
    }
    text_free(&cause);
    if (read) {
        *limits = changed;
    }
    return read;
}

bool profile_read_file(const char *path, coproto_limits *limits, text *error) {
    user_file file;
    bool read = user_file_open(&file, path, error) && read_profile(&file, limits, error);
    user_file_close(&file);
    return read;
}

bool profile_read_text(const char *file, const char *bytes, size_t length, coproto_limits *limits,
                       text *error) {
    user_file opened;
    bool read =
        user_file_open_text(&opened, file, bytes, length, error) && read_profile(&opened, limits, error);
    user_file_close(&opened);
    return read;
}
