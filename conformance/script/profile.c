#include "script/profile.h"

#include "dialect/dialect.h"
#include "dialect/hello.h"
#include "dialect/packets_file.h"
#include "dialect/strict_json.h"
#include "support/extension_names.h"
#include "support/memory.h"
#include "support/user_file.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_SECONDS = 3600, MAX_WHOLE = 100000 };

/* Exactly one of the four destinations is set. */
typedef struct {
    const char *key;
    coproto_time *duration;
    uint32_t *whole;
    bool *flag;
    const char **string;
    unsigned line; /* where it is set, or 0 */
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

static bool set(setting *chosen, const char *value, unsigned line, text *cause) {
    if (chosen->line != 0) {
        return refuse(cause, "%s is set twice", chosen->key);
    }
    chosen->line = line;
    if (chosen->string != NULL) {
        *chosen->string = value;
        return *value != '\0' || refuse(cause, "%s needs a value", chosen->key);
    }
    if (chosen->flag == NULL) {
        return chosen->duration != NULL ? set_duration(chosen, value, cause)
                                        : set_whole(chosen, value, cause);
    }
    *chosen->flag = strcmp(value, "yes") == 0;
    return *chosen->flag || strcmp(value, "no") == 0 ||
           refuse(cause, "%s takes yes or no, not `%s`", chosen->key, value);
}

static void cut_comment(char *line) {
    for (line += strcspn(line, "\"#"); *line == '"'; line += strcspn(line, "\"#")) {
        line += strict_json_string_end(line) - line;
    }
    *line = '\0';
}

static bool read_line(char *line, unsigned number, setting *settings, size_t count, text *cause) {
    cut_comment(line);
    char *equals = strchr(line, '=');
    if (equals == NULL) {
        return refuse(cause, "a line of a profile is `key = value`");
    }
    *equals = '\0';
    const char *key = line_trim(line);
    for (size_t i = 0; i < count; i++) {
        if (strcmp(key, settings[i].key) == 0) {
            return set(&settings[i], line_trim(equals + 1), number, cause);
        }
    }
    text_printf(cause, "unknown key `%s`; there are", key);
    for (size_t i = 0; i < count; i++) {
        text_printf(cause, "%s %s", i > 0 ? "," : "", settings[i].key);
    }
    return false;
}

static bool declare_packets(const user_file *profile, const setting *given, text *error) {
    char *path = user_file_path_beside(profile, *given->string);
    user_file file;
    text cause = {0};
    bool declared = user_file_open(&file, path, &cause)
                        ? packets_file_declare(&file, error)
                        : user_file_error(error, profile->name, given->line, "%s", text_string(&cause));
    user_file_close(&file);
    text_free(&cause);
    free(path);
    return declared;
}

static bool declare_hello(const user_file *profile, const setting *given, text *error) {
    text cause = {0};
    bool declared = hello_declare(*given->string, &cause) ||
                    user_file_error(error, profile->name, given->line, "hello: %s", text_string(&cause));
    text_free(&cause);
    return declared;
}

static bool choose_extensions(char *names, coproto_extension_set *chosen, text *cause) {
    for (const char *name; (name = line_take_word(&names)) != NULL;) {
        coproto_extension_set named = 0;
        if (!extension_find(name, &named, cause)) {
            return false;
        }
        *chosen |= named;
    }
    COPROTO_FOR_EACH_EXTENSION(number, *chosen) {
        const coproto_extension *each = coproto_extension_at(number);
        if (each->needs != NULL && (coproto_extension_named(each->needs) & *chosen) == 0) {
            return refuse(cause, "%s needs %s too", each->name, each->needs);
        }
    }
    return true;
}

static bool use_extensions(const user_file *profile, const setting *given, text *error) {
    text cause = {0};
    char *names = string_printf("%s", *given->string);
    coproto_extension_set chosen = 0;
    bool is_read = choose_extensions(names, &chosen, &cause) ||
                   user_file_error(error, profile->name, given->line, "%s", text_string(&cause));
    if (is_read) {
        coproto_use_extensions(chosen);
    }
    free(names);
    text_free(&cause);
    return is_read;
}

static bool read_profile(user_file *file, coproto_limits *limits, text *error) {
    enum { HELLO, PACKETS, EXTENSIONS, LEGACY };
    coproto_limits changed = *limits;
    const char *hello = NULL;
    const char *packets = NULL;
    const char *extensions = NULL;
    setting settings[] = {
        [HELLO] = {"hello", .string = &hello},
        [PACKETS] = {"packets", .string = &packets},
        [EXTENSIONS] = {"extensions", .string = &extensions},
        [LEGACY] = {"legacy-activation", .flag = &changed.legacy_activation},
        {"interest-radius", .whole = &changed.interest_radius},
        {"handshake-timeout", .duration = &changed.handshake_timeout},
        {"idle-timeout", .duration = &changed.idle_timeout},
        {"attempt-window", .duration = &changed.attempt_window},
        {"attempts", .whole = &changed.attempts_per_window},
        {"packet-rate", .whole = &changed.packet_rate},
        {"max-players", .whole = &changed.max_players},
    };
    text cause = {0};
    bool read = true;
    for (char *line; read && (line = user_file_next(file)) != NULL;) {
        read = read_line(line, file->line, settings, COUNT_OF(settings), &cause) ||
               user_file_error(error, file->name, file->line, "%s", text_string(&cause));
    }
    text_free(&cause);
    read = read && (extensions == NULL || use_extensions(file, &settings[EXTENSIONS], error)) &&
           (packets == NULL || declare_packets(file, &settings[PACKETS], error)) &&
           (hello == NULL || declare_hello(file, &settings[HELLO], error));
    if (!read) {
        dialect_forget();
        return false;
    }
    /* A relay that asks who is there is unlikely to let a client in that does not say. */
    changed.legacy_activation &= settings[LEGACY].line != 0 || !hello_is_declared();
    *limits = changed;
    return true;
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
