/* Turns a pattern into the steps of an automaton. */
#include "shape/code_points.h"
#include "shape/regex.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_STEPS = 5000,
    MOST_RANGES = 1000,
    MOST_DEPTH = 32,
    WITHOUT_END = -1,
    A_SET = LAST_CODE_POINT + 1
};

typedef struct {
    regex *made;
    const char *cursor;
    const char *problem;
    unsigned depth;
} reader;

static void complain(reader *self, const char *problem) {
    self->problem = self->problem != NULL ? self->problem : problem;
}

static bool take(reader *self, char wanted) {
    bool is_next = *self->cursor == wanted;
    self->cursor += is_next;
    return is_next;
}

static void insert_step(reader *self, size_t index, regex_step added) {
    regex *made = self->made;
    if (made->steps.count >= MOST_STEPS || made->ranges.count > MOST_RANGES) {
        complain(self, "it is too large; bound a length with minLength and maxLength");
    }
    LIST_ADD(made->steps, added);
    memmove(made->steps.items + index + 1, made->steps.items + index,
            (made->steps.count - 1 - index) * sizeof added);
    made->steps.items[index] = added;
}

static void add_step(reader *self, regex_operation operation, int distance) {
    insert_step(self, self->made->steps.count, (regex_step){.operation = operation, .distance = distance});
}

/* `bounds` has the first and last character of each range, rising, and then a 0. */
static void add_set(reader *self, const uint32_t *bounds, bool is_negated) {
    uint32_t next = 0;
    for (; *bounds != 0; next = bounds[1] + 1, bounds += 2) {
        LIST_ADD(self->made->ranges, is_negated ? (character_range){next, bounds[0] - 1}
                                                : (character_range){bounds[0], bounds[1]});
    }
    if (is_negated) {
        LIST_ADD(self->made->ranges, (character_range){next, LAST_CODE_POINT});
    }
}

static uint32_t read_hex(reader *self, size_t count) {
    char digits[5] = {0};
    if (strspn(self->cursor, "0123456789abcdefABCDEF") < count) {
        complain(self, "\\x takes two hex digits, and \\u four");
        return 0;
    }
    memcpy(digits, self->cursor, count);
    self->cursor += count;
    return (uint32_t)strtoul(digits, NULL, 16);
}

/* Returns the character, or A_SET after adding the ranges of one. */
static uint32_t read_escape(reader *self) {
    static const char SET_LETTERS[] = "dws", CONTROL_LETTERS[] = "tnvfr";
    static const uint32_t SETS[][21] = {{'0', '9'},
                                        {'0', '9', 'A', 'Z', '_', '_', 'a', 'z'},
                                        {'\t',   '\r',   ' ',    ' ',    0xA0,   0xA0,   0x1680,
                                         0x1680, 0x2000, 0x200A, 0x2028, 0x2029, 0x202F, 0x202F,
                                         0x205F, 0x205F, 0x3000, 0x3000, 0xFEFF, 0xFEFF}};
    unsigned char letter = (unsigned char)*self->cursor;
    if (letter == '\0') {
        complain(self, "it ends in a backslash");
        return 0;
    }
    uint32_t code = code_point_take(&self->cursor);
    if (code > 'z' || !isalnum(letter)) {
        return code;
    }
    if (strchr(SET_LETTERS, tolower(letter)) != NULL) {
        add_set(self, SETS[strchr(SET_LETTERS, tolower(letter)) - SET_LETTERS], isupper(letter));
        return A_SET;
    }
    if (strchr(CONTROL_LETTERS, letter) != NULL) {
        return '\t' + (uint32_t)(strchr(CONTROL_LETTERS, letter) - CONTROL_LETTERS);
    }
    if (letter != 'x' && letter != 'u') {
        complain(self, "of the escapes with a letter or digit, only \\d \\w \\s \\D \\W \\S \\t \\n \\v \\f "
                       "\\r \\x and \\u are supported");
    }
    return read_hex(self, letter == 'x' ? 2 : 4);
}

static uint32_t read_character(reader *self) {
    return take(self, '\\') ? read_escape(self) : code_point_take(&self->cursor);
}

static void read_range(reader *self, bool is_in_class) {
    uint32_t least = read_character(self);
    uint32_t most = least;
    if (is_in_class && self->cursor[0] == '-' && self->cursor[1] != ']' && self->cursor[1] != '\0' &&
        least != A_SET) {
        self->cursor++;
        most = read_character(self);
        if (most < least || most == A_SET) {
            complain(self, "a range has to go upward, from one character to another");
        }
    }
    if (least != A_SET) {
        LIST_ADD(self->made->ranges, (character_range){least, most});
    }
}

static void read_one_of(reader *self) {
    static const uint32_t LINE_ENDS[] = {'\n', '\n', '\r', '\r', 0x2028, 0x2029, 0};
    regex_step taking = {.operation = REGEX_TAKE, .first_range = self->made->ranges.count};
    if (take(self, '.')) {
        add_set(self, LINE_ENDS, true);
    } else if (take(self, '[')) {
        taking.is_negated = take(self, '^');
        while (*self->cursor != ']' && *self->cursor != '\0') {
            read_range(self, true);
        }
        complain(self, take(self, ']') ? NULL : "a `[` has no `]`");
    } else {
        read_range(self, false);
    }
    taking.range_count = self->made->ranges.count - taking.first_range;
    insert_step(self, self->made->steps.count, taking);
}

static void read_alternatives(reader *self);

static void read_group(reader *self) {
    if (take(self, '?') && !take(self, ':')) {
        complain(self, "of the groups that start with `(?`, only `(?:` is supported");
    }
    complain(self, ++self->depth > MOST_DEPTH ? "its groups are nested more than 32 deep" : NULL);
    read_alternatives(self);
    self->depth--;
    complain(self, take(self, ')') ? NULL : "a `(` has no `)`");
}

static void read_atom(reader *self) {
    if (strchr("*+?{", *self->cursor) != NULL) {
        complain(self, "there is nothing before a `*`, `+`, `?` or `{` to repeat");
    } else if (take(self, '(')) {
        read_group(self);
    } else if (take(self, '^')) {
        add_step(self, REGEX_AT_START, 0);
    } else if (take(self, '$')) {
        add_step(self, REGEX_AT_END, 0);
    } else {
        read_one_of(self);
    }
}

static long read_count(reader *self, long otherwise) {
    char *end = NULL;
    if (!isdigit((unsigned char)*self->cursor)) {
        return otherwise;
    }
    long count = strtol(self->cursor, &end, 10);
    self->cursor = end;
    return count < MOST_STEPS + 1 ? count : MOST_STEPS + 1;
}

/* False if there is no quantifier. */
static bool read_quantifier(reader *self, long *least, long *most) {
    *least = *self->cursor == '+';
    *most = *self->cursor == '?' ? 1 : WITHOUT_END;
    if (take(self, '{')) {
        *least = read_count(self, WITHOUT_END);
        *most = take(self, ',') ? read_count(self, WITHOUT_END) : *least;
        if (*least == WITHOUT_END || (*most != WITHOUT_END && *most < *least) || !take(self, '}')) {
            complain(self, "write a count as {3}, {3,} or {3,5}");
        }
    } else if (!take(self, '*') && !take(self, '+') && !take(self, '?')) {
        return false;
    }
    take(self, '?'); /* which match is preferred makes no difference */
    return true;
}

/* Writes the steps from `start` on out once for each round. */
static void repeat(reader *self, size_t start, long least, long most) {
    regex *made = self->made;
    int length = (int)(made->steps.count - start);
    if (length == 0) {
        return;
    }
    regex_step *body = (regex_step *)memory_copy(made->steps.items + start, (size_t)length * sizeof *body);
    made->steps.count = start;
    long rounds = most == WITHOUT_END ? least + 1 : most;
    for (long round = 0; round < rounds && self->problem == NULL; round++) {
        if (round >= least) {
            add_step(self, REGEX_REPEAT,
                     most == WITHOUT_END ? length + 2 : (int)(rounds - round) * (length + 1));
        }
        for (int i = 0; i < length; i++) {
            insert_step(self, made->steps.count, body[i]);
        }
    }
    if (most == WITHOUT_END) {
        add_step(self, REGEX_JUMP, -length - 1);
    }
    free(body);
}

static void read_sequence(reader *self) {
    while (self->problem == NULL && strchr("|)", *self->cursor) == NULL) {
        size_t start = self->made->steps.count;
        long least, most;
        read_atom(self);
        if (read_quantifier(self, &least, &most) && self->problem == NULL) {
            repeat(self, start, least, most);
        }
    }
}

static void read_alternatives(reader *self) {
    regex *made = self->made;
    size_t start = made->steps.count;
    read_sequence(self);
    while (self->problem == NULL && take(self, '|')) {
        insert_step(
            self, start,
            (regex_step){.operation = REGEX_EITHER, .distance = (int)(made->steps.count - start) + 2});
        size_t jump = made->steps.count;
        add_step(self, REGEX_JUMP, 0);
        read_sequence(self);
        made->steps.items[jump].distance = (int)(made->steps.count - jump);
    }
}

const char *regex_read(regex *read, const char *source) {
    *read = (regex){0};
    reader self = {.made = read, .cursor = source};
    read_alternatives(&self);
    complain(&self, *self.cursor != '\0' ? "a `)` has no `(`" : NULL);
    return self.problem;
}

void regex_free(regex *freed) {
    free(freed->steps.items);
    free(freed->ranges.items);
    *freed = (regex){0};
}
