#include "generator/draft.h"

#include "mutator/values.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

void draft_add(draft *self, const char *name, const char *format, ...) {
    text value = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&value, format, arguments);
    va_end(arguments);
    LIST_ADD(self->members, (draft_member){string_printf("%s", name), value.bytes});
}

static void add_awkward_string(text *out, random_source *source) {
    static const char *const PIECES[] = {"Nora",
                                         "\\\\",
                                         "\\\"",
                                         "\\/",
                                         "\\n",
                                         "\\r",
                                         "\\t",
                                         "\\b",
                                         "\\u0001",
                                         "\\u001f",
                                         "\\u007f",
                                         "\\u00e9",
                                         "\\u2028",
                                         "\xc3\xab",
                                         "\xc2\x85",
                                         "\xe2\x80\xa8",
                                         "\xe6\x97\xa5",
                                         "\xf0\x9f\x98\x80",
                                         "NaN",
                                         "Infinity",
                                         "\\ud83d\\ude00",
                                         "}",
                                         "{[",
                                         "//",
                                         "%s%n",
                                         ",:",
                                         "\\\"type\\\":\\\"hello\\\""};
    text_add_string(out, "\"");
    for (size_t count = 1 + random_below(source, 3); count > 0; count--) {
        text_add_string(out, RANDOM_OF(source, PIECES));
    }
    text_add_string(out, "\"");
}

static void add_harmless_value(text *out, random_source *source) {
    static const char *const VALUES[] = {"true",        "null", "-1.5e3", "[]", "{}", "[1,\"a\",[null]]",
                                         "\"000000F0\""};
    if (random_one_in(source, 2)) {
        add_awkward_string(out, source);
    } else if (random_one_in(source, 3)) {
        values_add_object(out, values_any_type(source), source);
    } else {
        text_add_string(out, RANDOM_OF(source, VALUES));
    }
}

static void add_hostile_value(text *out, random_source *source) {
    static const char *const VALUES[] = {"NaN",
                                         "Infinity",
                                         "-Infinity",
                                         "[NaN]",
                                         "{\"a\":-Infinity}",
                                         "1e999",
                                         "$(times 400 9)",
                                         "$(times 5000 9)",
                                         "$(times 2000 [)$(times 2000 ])",
                                         "$(times 30000 [)$(times 30000 ])"};
    if (random_one_in(source, 3)) {
        values_add_anything(out, source);
    } else {
        text_add_string(out, RANDOM_OF(source, VALUES));
    }
}

/* A game's own, a known one in the other case, or one of another type of packet. */
static char *unknown_name(const draft *self, random_source *source) {
    static const char *const NAMES[] = {"characterName", "equippedItems", "appearance"};
    coproto_member member = (coproto_member)random_below(source, COPROTO_MEMBER_COUNT);
    size_t way = random_below(source, 4);
    if (way == 0) {
        char *name = string_printf("%s", self->members.items[random_below(source, self->members.count)].name);
        name[0] = (char)toupper((unsigned char)name[0]);
        return name;
    }
    const char *name = way == 1 ? coproto_member_name(member) : RANDOM_OF(source, NAMES);
    return string_printf("%s", coproto_field_find(self->descriptor, name) == NULL ? name : "extra");
}

static void swap(draft *self, size_t one, size_t other) {
    draft_member kept = self->members.items[one];
    self->members.items[one] = self->members.items[other];
    self->members.items[other] = kept;
}

bool draft_add_unknown_member(draft *self, random_source *source) {
    text value = {0};
    bool is_harmless = !random_one_in(source, 4);
    (is_harmless ? add_harmless_value : add_hostile_value)(&value, source);
    char *name = unknown_name(self, source);
    LIST_ADD(self->members, (draft_member){name, value.bytes});
    if (random_one_in(source, 3)) {
        swap(self, 0, self->members.count - 1);
    }
    return is_harmless;
}

void draft_near_miss(draft *self, random_source *source) {
    /* What goes before and after the value; in a string, inside its quotes. */
    static const char *const OF_NUMBERS[][2] = {{"\"", "\""},
                                                {"[", "]"},
                                                {"", ".5"},
                                                {"-", ""},
                                                {"", "e30"},
                                                {"-", "e30"},
                                                {"$(4294967296+", ")"},
                                                {"", "$(times 400 0)"}};
    static const char *const OF_STRINGS[][2] = {{"1", ""}, {"-", ""},   {"", "G"},      {"0x", ""},
                                                {" ", ""}, {"", "\\n"}, {"", "\\u0000"}};
    draft_member *member = &self->members.items[random_below(source, self->members.count)];
    if (random_one_in(source, 8)) {
        member->name[0] = '_';
        return;
    }
    char *old = member->value;
    int length = (int)strlen(old);
    if (random_one_in(source, 3)) {
        /* The first four for strings, the last four for the rest. */
        static const char *const NOTHINGS[] = {"\"00000000\"", "\"0\"", "\"\"", "null",
                                               "true",         "-0.5",  "24.5"};
        member->value = string_printf("%s", NOTHINGS[random_below(source, 4) + (old[0] == '"' ? 0 : 3)]);
    } else if (old[0] == '"' && !random_one_in(source, 4)) {
        const char *const *around = RANDOM_OF(source, OF_STRINGS);
        member->value = string_printf("\"%s%.*s%s\"", around[0], length - 2, old + 1, around[1]);
    } else {
        bool is_number = old[strspn(old, "0123456789.@$n")] == '\0';
        const char *const *around = is_number ? RANDOM_OF(source, OF_NUMBERS) : OF_NUMBERS[1];
        /* A letter straight after a name would be part of it. */
        bool is_named = old[0] == '@' || old[0] == '$';
        member->value =
            string_printf(is_number && is_named ? "%s$(%s)%s" : "%s%s%s", around[0], old, around[1]);
    }
    free(old);
}

static void add_space(text *out, random_source *source) {
    static const char *const SPACES[] = {" ", "\t", "  "};
    if (source != NULL && random_one_in(source, 6)) {
        text_add_string(out, RANDOM_OF(source, SPACES));
    }
}

/* `word` is letters and digits. */
static void add_word(text *out, const char *word, size_t length, random_source *source) {
    size_t escaped =
        source != NULL && length > 0 && random_one_in(source, 8) ? random_below(source, length) : length;
    text_printf(out, "\"%.*s", (int)escaped, word);
    if (escaped < length) {
        text_printf(out, "\\u%04x%.*s", word[escaped], (int)(length - escaped - 1), word + escaped + 1);
    }
    text_add_string(out, "\"");
}

static void add_value(text *out, const char *value, random_source *source) {
    static const char *const ENDINGS[] = {"e0", "E0", "E+0", "e-00"};
    size_t letters = 0;
    while (isalnum((unsigned char)value[1 + letters])) {
        letters++;
    }
    if (value[0] == '"' && strcmp(value + 1 + letters, "\"") == 0) {
        add_word(out, value + 1, letters, source);
        return;
    }
    text_add_string(out, value);
    if (source != NULL && value[strspn(value, "-0123456789.")] == '\0' && random_one_in(source, 4)) {
        bool gets_point = strchr(value, '.') == NULL && random_one_in(source, 2);
        text_add_string(out, gets_point ? ".0" : RANDOM_OF(source, ENDINGS));
    }
}

void draft_finish(draft *self, text *out, random_source *source) {
    if (source != NULL && random_one_in(source, 2)) {
        for (size_t i = 1; i < self->members.count; i++) {
            swap(self, i, random_below(source, i + 1));
        }
    }
    add_space(out, source);
    for (size_t i = 0; i < self->members.count; i++) {
        const draft_member *member = &self->members.items[i];
        text_add_string(out, i == 0 ? "{" : ",");
        add_space(out, source);
        add_word(out, member->name, strlen(member->name), source);
        text_add_string(out, ":");
        add_space(out, source);
        add_value(out, member->value, source);
        free(member->name);
        free(member->value);
    }
    text_add_string(out, "}");
    add_space(out, source);
    free(self->members.items);
    *self = (draft){0};
}
