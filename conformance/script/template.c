#include "script/template.h"

#include "dialect/hello.h"
#include "support/user_file.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    value_scope *scope;
    text *out;
    size_t left_out; /* bytes that a trial did not write */
    bool nested;     /* inside `times` or `pad` */
    struct {
        bool wanted;
        size_t position, length;
        text filler;
    } pad;
} expansion;

static bool expand(expansion *self, span source);

static bool has_room(expansion *self, size_t count, size_t each) {
    size_t used = self->out->length + self->left_out;
    if (used > TEMPLATE_MAX_BYTES || (each > 0 && count > (TEMPLATE_MAX_BYTES - used) / each)) {
        return refuse(self->scope->cause, "the text is longer than %d MB", TEMPLATE_MAX_MEGABYTES);
    }
    return true;
}

static void add_copies(text *out, const char *bytes, size_t length, size_t count) {
    char block[1024];
    size_t per_block = length > 0 ? sizeof block / length : 0;
    if (per_block > 0 && count > per_block) {
        for (size_t i = 0; i < per_block; i++) {
            memcpy(block + i * length, bytes, length);
        }
        for (; count >= per_block; count -= per_block) {
            text_add(out, block, per_block * length);
        }
    }
    for (; count > 0 && length > 0; count--) {
        text_add(out, bytes, length);
    }
}

static bool add_value(expansion *self, span source) {
    double value = 0;
    if (!expression_value(self->scope, source, &value)) {
        return false;
    }
    char digits[32];
    snprintf(digits, sizeof digits, "%.15g", value);
    if (strtod(digits, NULL) != value) {
        snprintf(digits, sizeof digits, "%.17g", value);
    }
    text_add_string(self->out, digits);
    return true;
}

static span take_word(span *rest) {
    const char *end = rest->start + rest->length;
    const char *cursor = rest->start;
    while (cursor < end && !is_blank(*cursor)) {
        cursor++;
    }
    span word = span_between(rest->start, cursor);
    *rest = span_between(cursor < end ? cursor + 1 : end, end);
    return word;
}

static bool add_hex(expansion *self, span digits) {
    for (size_t i = 0; i < digits.length; i++) {
        const char pair[] = {digits.start[i], digits.start[i + 1], '\0'};
        if (is_blank(pair[0])) {
            continue;
        }
        if (!isxdigit((unsigned char)pair[0]) || !isxdigit((unsigned char)pair[1])) {
            return refuse(self->scope->cause, "`$(hex ...)` takes pairs of hex digits");
        }
        unsigned char byte = (unsigned char)strtoul(pair, NULL, 16);
        text_add(self->out, &byte, 1);
        i++;
    }
    return true;
}

static bool expand_nested(expansion *self, span source, size_t round) {
    self->nested = true;
    self->scope->times_round = round;
    bool expanded = expand(self, source);
    self->scope->times_round = 0;
    self->nested = false;
    return expanded;
}

static bool try_times(expansion *self, span body, size_t count) {
    size_t before = self->out->length;
    if (!expand_nested(self, body, 1)) {
        return false;
    }
    size_t more = count > 0 ? count - 1 : 0;
    size_t each = self->out->length - before;
    if (!has_room(self, more, each)) {
        return false;
    }
    self->left_out += more * each;
    return true;
}

static bool add_times(expansion *self, span body) {
    size_t count = 0;
    if (!expression_count(self->scope, take_word(&body), TEMPLATE_MAX_BYTES, &count)) {
        return false;
    }
    if (body.length == 0) {
        return refuse(self->scope->cause, "`$(times COUNT TEXT)` needs a text");
    }
    if (self->scope->trial) {
        return try_times(self, body, count);
    }
    if (memchr(body.start, '$', body.length) == NULL) {
        bool fits = has_room(self, count, body.length);
        add_copies(self->out, body.start, body.length, fits ? count : 0);
        return fits;
    }
    for (size_t round = 1; round <= count; round++) {
        if (!expand_nested(self, body, round)) {
            return false;
        }
    }
    return true;
}

static bool note_pad(expansion *self, span filler) {
    if (self->pad.wanted) {
        return refuse(self->scope->cause, "a text can have only one `$(pad ...)`");
    }
    text *out = self->out;
    self->pad.wanted = true;
    self->pad.position = out->length;
    self->out = &self->pad.filler;
    bool noted = expression_count(self->scope, take_word(&filler), TEMPLATE_MAX_BYTES, &self->pad.length) &&
                 expand_nested(self, filler, 0);
    self->out = out;
    return noted;
}

static bool insert_pad(expansion *self, size_t start) {
    text *out = self->out;
    size_t length = out->length - start;
    if (self->scope->trial && self->pad.length == 0) {
        return true;
    }
    if (length > self->pad.length) {
        return refuse(self->scope->cause, "the text is already longer than the %zu bytes to pad it to",
                      self->pad.length);
    }
    size_t missing = self->scope->trial ? 0 : self->pad.length - length;
    if (!has_room(self, missing, 1)) {
        return false;
    }
    const text *filler = &self->pad.filler;
    size_t copies = filler->length > 0 ? missing / filler->length : 0;
    text tail = {0};
    text_add(&tail, out->bytes + self->pad.position, out->length - self->pad.position);
    out->length = self->pad.position;
    add_copies(out, filler->bytes, filler->length, copies);
    add_copies(out, " ", 1, missing - copies * filler->length);
    text_add(out, tail.bytes, tail.length);
    text_free(&tail);
    return true;
}

static bool add_call(expansion *self, span inside) {
    span arguments = inside;
    span word = take_word(&arguments);
    if (span_is(word, "hex")) {
        return add_hex(self, arguments);
    }
    if (span_is(inside, "hello")) {
        hello_add_members(self->out, self->scope->client_number);
        return true;
    }
    if (!span_is(word, "times") && !span_is(word, "pad")) {
        return add_value(self, inside);
    }
    if (self->nested) {
        return refuse(self->scope->cause, "`times` and `pad` cannot be nested");
    }
    return span_is(word, "pad") ? note_pad(self, arguments) : add_times(self, arguments);
}

static const char *closing_bracket(const char *opening, const char *end) {
    size_t depth = 0;
    for (const char *cursor = opening; cursor < end; cursor++) {
        depth += *cursor == '(';
        if (*cursor == ')' && --depth == 0) {
            return cursor;
        }
    }
    return NULL;
}

/* Returns the end of the form that starts at `dollar`, or NULL on failure. */
static const char *add_form(expansion *self, const char *dollar, const char *end) {
    if (dollar[1] == '$') {
        text_add(self->out, "$", 1);
        return dollar + 2;
    }
    span name;
    const char *after = variable_at(dollar, &name);
    if (after != NULL) {
        return add_value(self, span_between(dollar, after)) ? after : NULL;
    }
    const char *closing = dollar[1] == '(' ? closing_bracket(dollar + 1, end) : NULL;
    if (closing == NULL) {
        refuse(self->scope->cause, dollar[1] == '(' ? "`$(` has no `)`" : "a lone `$`; write `$$` for one");
        return NULL;
    }
    return add_call(self, span_between(dollar + 2, closing)) ? closing + 1 : NULL;
}

static bool expand(expansion *self, span source) {
    const char *end = source.start + source.length;
    const char *cursor = source.start;
    while (cursor != NULL && cursor < end) {
        const char *dollar = memchr(cursor, '$', (size_t)(end - cursor));
        text_add(self->out, cursor, (size_t)((dollar != NULL ? dollar : end) - cursor));
        cursor = dollar != NULL ? add_form(self, dollar, end) : end;
    }
    return cursor != NULL && has_room(self, 0, 0);
}

bool template_expand(value_scope *scope, const char *source, text *out) {
    expansion self = {.scope = scope, .out = out};
    size_t start = out->length;
    text_add(out, "", 0);
    bool expanded = expand(&self, span_of(source)) && (!self.pad.wanted || insert_pad(&self, start));
    text_free(&self.pad.filler);
    return expanded;
}
