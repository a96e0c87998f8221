#include "replay/wire_text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Stands for an id that nobody had. */
#define NOBODY "1999999999"

enum { MOST_ID_DIGITS = 10 };

/* Whether a member such as playerId or targetPlayerId has its value here. */
static bool follows_id_name(const char *start, const char *at) {
    static const char ENDING[] = "layerId\"";
    bool has_colon = false;
    for (; at > start && (at[-1] == ' ' || at[-1] == ':'); at--) {
        has_colon |= at[-1] == ':';
    }
    return has_colon && (size_t)(at - start) >= strlen(ENDING) &&
           memcmp(at - strlen(ENDING), ENDING, strlen(ENDING)) == 0;
}

/* Returns how many digits it has replaced. */
static size_t add_id(text *out, const char *digits, const char *end, const id_names *names) {
    size_t count = 0;
    uint64_t id = 0;
    for (; digits + count < end && count <= MOST_ID_DIGITS && isdigit((unsigned char)digits[count]);
         count++) {
        id = id * 10 + (uint64_t)(digits[count] - '0');
    }
    if (digits[0] == '0' || id > UINT32_MAX || digits + count == end ||
        isalpha((unsigned char)digits[count])) {
        return 0;
    }
    uint32_t client = number_map_get(names->clients_by_id, id);
    if (client != 0) {
        names->add_name(names->user, client - 1, out);
    } else {
        text_add_string(out, NOBODY);
    }
    return count;
}

void wire_text_add(text *out, const char *bytes, size_t length, const id_names *names) {
    const char *end = bytes + length;
    for (const char *at = bytes; at < end;) {
        size_t taken =
            isdigit((unsigned char)*at) && follows_id_name(bytes, at) ? add_id(out, at, end, names) : 0;
        if (taken > 0) {
            at += taken;
        } else if (*at == '$') {
            text_add_string(out, "$$");
            at++;
        } else if (*at >= ' ' && *at <= '~' && *at != '@' && (*at != ' ' || (at > bytes && at + 1 < end))) {
            text_add(out, at++, 1);
        } else {
            text_printf(out, "$(hex %02x)", (unsigned char)*at++);
        }
    }
}
