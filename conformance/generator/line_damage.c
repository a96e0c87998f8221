#include "generator/line_damage.h"

#include "mutator/mutator.h"
#include "support/memory.h"

#include <coproto/limits.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MUTATION_ROOM = 16384 };

static void replace(text *line, char *bytes) {
    text_clear(line);
    text_add_string(line, bytes);
    free(bytes);
}

void line_mutate(text *line, random_source *source) {
    /* It could cut such a form in two. */
    if (strstr(line->bytes, "$(") != NULL) {
        return;
    }
    char *bytes = memory_new(line->length + MUTATION_ROOM + 1);
    memcpy(bytes, line->bytes, line->length);
    size_t length = mutate_lines((uint8_t *)bytes, line->length, line->length + MUTATION_ROOM,
                                 random_below(source, SIZE_MAX));
    bytes[length > 0 ? length : line->length] = '\0';
    replace(line, bytes);
}

size_t line_pick_cut(const text *line, random_source *source) {
    size_t chosen = 0;
    size_t seen = 0;
    bool in_name = false;
    int depth = 0;
    for (size_t i = 1; i < line->length; i++) {
        char before = line->bytes[i - 1];
        unsigned char next = (unsigned char)line->bytes[i];
        depth += (before == '(') - (before == ')');
        in_name = before == '$' || before == '@' || (in_name && isalnum(next));
        /* Inside a character, or after padding, a cut is worth many others. */
        size_t weight = (next & 0xC0) == 0x80 || before == ')' ? 100 : 1;
        if (depth == 0 && !in_name) {
            seen += weight;
            chosen = random_below(source, seen) < weight ? i : chosen;
        }
    }
    return chosen;
}

void line_garble(text *line, random_source *source) {
    static const char *const AROUND[][2] = {{"[", "]"},
                                            {"", "x"},
                                            {"", " 1"},
                                            {"", "{}"},
                                            {"", ","},
                                            {"", "}"},
                                            {"", "\r"},
                                            {"", "\rx"},
                                            {"x\r", ""},
                                            {"", "$(hex 00)"},
                                            {"", "$(hex 00)x"},
                                            {"x$(hex 00)", ""},
                                            {"\n", ""},
                                            {"x", ""},
                                            {"\xef\xbb\xbf", ""},
                                            {"", "//"},
                                            {"x\xe2\x80\xa8", ""}};
    static const char *const JUNK[] = {"null",
                                       "true",
                                       "7",
                                       "\"transform\"",
                                       "[]",
                                       "{}",
                                       "{\"type\":null}",
                                       "{\"type\":7}",
                                       "{\"type\":{}}",
                                       "\xff\xfe$(hex 00)\x01",
                                       " ",
                                       "\r",
                                       "GET / HTTP/1.1\r",
                                       "$(times 30000 [)",
                                       "$(times 5000 9)"};
    size_t way = random_below(source, 8);
    if (way < 5) {
        const char *const *around = RANDOM_OF(source, AROUND);
        replace(line, string_printf("%s%s%s", around[0], line->bytes, around[1]));
        return;
    }
    size_t cut = way == 5 ? line_pick_cut(line, source) : 0;
    replace(line, cut > 0 ? memory_copy(line->bytes, cut) : string_printf("%s", RANDOM_OF(source, JUNK)));
}

bool line_lengthen(text *line, random_source *source) {
    static const char NEIGHBOUR[] = "{\"type\":\"keepAlive\"}";
    static const char *const FILLERS[] = {"a", "\xc3\xa9", "\xe6\x97\xa5"};
    static const int LENGTHS[] = {COPROTO_MAX_LINE - 1,   COPROTO_MAX_LINE - 1,      COPROTO_MAX_LINE - 20,
                                  COPROTO_MAX_LINE / 2,   COPROTO_MAX_LINE + 1,      COPROTO_MAX_LINE + 1,
                                  COPROTO_MAX_LINE + 300, 3 * COPROTO_MAX_LINE + 300};
    int length = RANDOM_OF(source, LENGTHS);
    const char *whole = line->bytes;
    int head = (int)(strrchr(whole, '}') - whole);
    size_t way = random_below(source, 6);
    if (way == 0) {
        replace(line, string_printf("$(pad %d)%s", length, whole));
    } else if (way == 1) {
        replace(line, string_printf("%s$(pad %d)", whole, length));
    } else if (way == 2) {
        replace(line, string_printf("%.*s$(pad %d)}", head, whole, length));
    } else if (way == 3) {
        int with_neighbours = length + 2 * ((int)strlen(NEIGHBOUR) + 1);
        replace(line,
                string_printf("%s\n%.*s$(pad %d)}\n%s", NEIGHBOUR, head, whole, with_neighbours, NEIGHBOUR));
    } else {
        replace(line, string_printf("%.*s,\"note\":\"$(pad %d %s)\"}", head, whole, length,
                                    RANDOM_OF(source, FILLERS)));
    }
    return length < COPROTO_MAX_LINE && way <= 3;
}
