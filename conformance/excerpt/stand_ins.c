#include "excerpt/stand_ins.h"

#include "dialect/hello.h"
#include "support/characters.h"
#include "support/hash.h"
#include "support/memory.h"
#include "support/random.h"

#include <cjson/cJSON.h>
#include <coproto/descriptor.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_REMEMBERED = 1 << 20, LONGEST_NAME = 255, ESCAPE_LENGTH = 6 };

typedef struct {
    char *at, *end;
    number_map *seen;
    const coproto_descriptor *type;
    bool fits_profile; /* it is the hello that the profile asks for, whose members are therefore read */
    int depth;
    bool has_closed;    /* the packet's object has; nothing after it is read */
    bool is_kept;       /* all of the current member of the packet */
    bool is_entry_list; /* that member is the list of entries */
    bool keeps_next;    /* the value of the name that came last */
} line_walk;

static size_t replace_escape(char *at, const char *end) {
    if (end - at < ESCAPE_LENGTH || at[1] != 'u' || !isxdigit((unsigned char)at[2]) ||
        !isxdigit((unsigned char)at[3]) || !isxdigit((unsigned char)at[4]) ||
        !isxdigit((unsigned char)at[5])) {
        return end - at > 1 && (unsigned char)at[1] < 0x80 ? 2 : 1;
    }
    unsigned long code = strtoul((char[]){at[2], at[3], at[4], at[5], '\0'}, NULL, 16);
    const char *digits = code < 0x80          ? "0078"
                         : code < 0x800       ? "00e9"
                         : code >> 10 == 0x36 ? "d83d"
                         : code >> 10 == 0x37 ? "de00"
                                              : "3042";
    if (code >= ' ') {
        memcpy(at + 2, digits, ESCAPE_LENGTH - 2);
    }
    return ESCAPE_LENGTH;
}

static size_t replace_wide(char *at, const char *end) {
    static const char *const BY_LENGTH[] = {"", "\xFF", "\xC3\xA9", "\xE3\x81\x82", "\xF0\x9F\x98\x80"};
    size_t length = 1;
    while (at + length < end && character_start(at, (size_t)(end - at), length) == 0) {
        length++;
    }
    memcpy(at, BY_LENGTH[length], length);
    return length;
}

/* Punctuation stays, and a string of hex digits is one still. */
static void replace(number_map *seen, char *at, const char *end) {
    if (seen->count == MOST_REMEMBERED) {
        number_map_free(seen);
    }
    random_source source = {number_map_rank(seen, hash_of(at, (size_t)(end - at)))};
    size_t letters = 6;
    for (const char *each = at; each < end; each++) {
        letters = isalpha((unsigned char)*each) && !isxdigit((unsigned char)*each) ? 26 : letters;
    }
    while (at < end) {
        unsigned char byte = (unsigned char)*at;
        if (byte == '\\' || byte >= 0x80) {
            at += byte == '\\' ? replace_escape(at, end) : replace_wide(at, end);
        } else if (isalnum(byte)) {
            *at++ =
                (char)(isdigit(byte) ? '0' + random_below(&source, 10)
                                     : (size_t)(isupper(byte) ? 'A' : 'a') + random_below(&source, letters));
        } else {
            at++;
        }
    }
}

/* Of a type that is not known, the judge may read the protocol's members, such as the operator's weather. */
static bool is_gameplay_member(const char *name) {
    bool is_one = false;
    for (coproto_type type = 0; (int)type < COPROTO_GAMEPLAY_TYPES; type++) {
        is_one |= coproto_field_find(coproto_describe(type), name) != NULL;
    }
    return is_one;
}

static bool is_read(const coproto_descriptor *type, const char *name) {
    const coproto_field *field = coproto_field_find(type, name);
    if (field == NULL) {
        return type->field_count == 0 && is_gameplay_member(name);
    }
    if (coproto_field_kind(field) == COPROTO_KIND_TREE) {
        return !field->from_client->tree->is_personal;
    }
    /* Of the relay's own texts, the rules ask only that they are strings. */
    return field->is_declared || coproto_field_kind(field) != COPROTO_KIND_STRING || type->client_sends;
}

static void take_name(line_walk *self, const char *quoted, size_t length) {
    cJSON *parsed = length <= LONGEST_NAME ? cJSON_ParseWithLength(quoted, length) : NULL;
    const char *name = parsed != NULL && cJSON_IsString(parsed) ? parsed->valuestring : "";
    if (self->depth == 1) {
        const coproto_field *field = coproto_field_find(self->type, name);
        self->is_entry_list = self->type->entries != NULL && field != NULL && field->member == COPROTO_NPCS;
        self->is_kept = !self->is_entry_list && (strcmp(name, "type") == 0 || is_read(self->type, name) ||
                                                 (self->fits_profile && hello_has_member(name)));
    }
    self->keeps_next = self->depth == 3 && self->is_entry_list && is_read(self->type->entries, name);
    cJSON_Delete(parsed);
}

static char *after_space(char *at, const char *end) {
    while (at < end && (unsigned char)*at <= ' ') {
        at++;
    }
    return at;
}

static void take_string(line_walk *self) {
    char *start = self->at;
    char *close = start + 1;
    while (close < self->end && *close != '"') {
        close += *close == '\\' && close + 1 < self->end ? 2 : 1;
    }
    self->at = close + (close < self->end);
    const char *next = after_space(self->at, self->end);
    if (next < self->end && *next == ':') {
        take_name(self, start, (size_t)(self->at - start));
    } else if (!self->is_kept && !self->keeps_next) {
        replace(self->seen, start + 1, close);
    }
}

static bool is_word_byte(char byte) {
    return isalnum((unsigned char)byte) || (unsigned char)byte >= 0x80;
}

/* Any other bare word is a comment, or no JSON. */
static void take_word(line_walk *self) {
    char *start = self->at;
    bool is_number = true;
    for (; self->at < self->end && is_word_byte(*self->at); self->at++) {
        is_number &= isdigit((unsigned char)*self->at) || tolower((unsigned char)*self->at) == 'e';
    }
    char *word = string_printf(" %.*s ", (int)(self->at - start), start);
    if (!is_number && strstr(" true false null NaN Infinity ", word) == NULL) {
        replace(self->seen, start, self->at);
    }
    free(word);
}

static void walk_object(line_walk *self) {
    while (self->at < self->end && !self->has_closed) {
        char byte = *self->at;
        if (byte == '"') {
            take_string(self);
        } else if (is_word_byte(byte)) {
            take_word(self);
        } else {
            self->depth += (byte == '{' || byte == '[') - (byte == '}' || byte == ']');
            self->has_closed = self->depth == 0;
            self->keeps_next &= byte != ',' && byte != '}';
            self->at++;
        }
    }
}

void stand_ins_put(char *line, size_t length, bool from_client, number_map *seen) {
    static const char BYTE_ORDER_MARK[] = "\xEF\xBB\xBF";
    coproto_packet packet;
    memory_require(
        coproto_validate(line, length, from_client ? COPROTO_FROM_CLIENT : COPROTO_FROM_RELAY, &packet));
    line_walk self = {line, line + length, seen, .type = coproto_describe(packet.type),
                      .fits_profile =
                          packet.type == COPROTO_HELLO && packet.members.fate == COPROTO_MUST_ACCEPT};
    /* Near-JSON may start with a comment. */
    char *object = packet.type != COPROTO_NO_PACKET ? memchr(line, '{', length) : NULL;
    coproto_packet_free(&packet);
    size_t mark = strlen(BYTE_ORDER_MARK);
    self.at =
        after_space(line + (length >= mark && memcmp(line, BYTE_ORDER_MARK, mark) == 0 ? mark : 0), self.end);
    if (object != NULL && object > self.at) {
        replace(seen, self.at, object);
        self.at = object;
    }
    if (self.at < self.end && *self.at == '{') {
        walk_object(&self);
    }
    if (self.at < self.end) {
        replace(seen, self.at, self.end);
    }
}
