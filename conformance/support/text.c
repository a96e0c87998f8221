#include "support/text.h"

#include "support/characters.h"
#include "support/memory.h"
#include "support/secrets.h"
#include "system/program.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char *extend(text *out, size_t length) {
    out->bytes = memory_reserve(out->bytes, &out->capacity, out->length + length + 1, 1);
    char *room = out->bytes + out->length;
    out->length += length;
    room[length] = '\0';
    return room;
}

void text_add(text *out, const void *bytes, size_t length) {
    char *room = extend(out, length);
    if (length > 0) {
        memcpy(room, bytes, length);
    }
}

void text_add_string(text *out, const char *string) {
    text_add(out, string, strlen(string));
}

void text_vprintf(text *out, const char *format, va_list arguments) {
    char *formatted = NULL;
    int length = vasprintf(&formatted, format, arguments);
    memory_require(length >= 0);
    text_add(out, formatted, (size_t)length);
    free(formatted);
}

void text_printf(text *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(out, format, arguments);
    va_end(arguments);
}

void text_add_escaped(text *out, const char *bytes, size_t length) {
    for (size_t done = 0; done < length;) {
        size_t visible = visible_character_length(bytes + done, length - done);
        if (visible > 0) {
            text_add(out, bytes + done, visible);
            done += visible;
        } else {
            text_printf(out, "\\x%02x", (unsigned char)bytes[done++]);
        }
    }
}

static void add_shortened(text *out, const char *bytes, size_t length, size_t limit) {
    if (length <= limit) {
        text_add_escaped(out, bytes, length);
        return;
    }
    size_t head_end = character_start(bytes, length, limit - limit / 4);
    size_t tail_start = character_start(bytes, length, length - limit / 4);
    text_add_escaped(out, bytes, head_end);
    if (tail_start > head_end) {
        text_printf(out, " [%zu more bytes] ", tail_start - head_end);
    }
    text_add_escaped(out, bytes + tail_start, length - tail_start);
}

void text_add_printable(text *out, const char *bytes, size_t length, size_t limit) {
    char *shown = memory_copy(bytes, length);
    secrets_hide(shown, length);
    extend(out, 0);
    add_shortened(out, shown, length, limit);
    free(shown);
}

void text_add_hex(text *out, const char *bytes, size_t length) {
    char *digits = extend(out, 2 * length);
    for (size_t i = 0; i < 2 * length; i++) {
        digits[i] = "0123456789abcdef"[(unsigned char)bytes[i / 2] >> (i % 2 == 0 ? 4 : 0) & 0xF];
    }
}

void text_add_shell_word(text *out, const char *word) {
    char *quoted = shell_quote(word);
    memory_require(quoted != NULL);
    text_printf(out, " %s", quoted);
    free(quoted);
}

const char *text_string(const text *from) {
    return from->bytes != NULL ? from->bytes : "";
}

void text_clear(text *out) {
    out->length = 0;
    extend(out, 0);
}

void text_free(text *out) {
    free(out->bytes);
    *out = (text){0};
}

bool refuse(text *cause, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(cause, format, arguments);
    va_end(arguments);
    return false;
}

char *string_printf(const char *format, ...) {
    text out = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&out, format, arguments);
    va_end(arguments);
    return out.bytes;
}
