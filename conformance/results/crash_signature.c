#include "results/crash_signature.h"

#include "support/memory.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static bool names_an_error(const char *line) {
    static const char *const WORDS[] = {"error", "exception", "panic", "fatal", "assert", "sanitizer"};
    for (; *line != '\0'; line++) {
        for (size_t i = 0; i < COUNT_OF(WORDS); i++) {
            if (strncasecmp(line, WORDS[i], strlen(WORDS[i])) == 0) {
                return true;
            }
        }
    }
    return false;
}

/* Stack traces indent their frames. The output is printable, so a tab is escaped. */
static bool is_frame(const char *line) {
    return *line == ' ' || strncmp(line, "\\x09", 4) == 0;
}

/* As in "Relay.java:12", "Relay.cs:line 12" and "relay.py", line 12". */
static bool is_line_number(const char *line, const char *word) {
    size_t before = (size_t)(word - line);
    if (before >= 5 && strncmp(word - 5, "line ", 5) == 0) {
        return is_frame(line);
    }
    if (before == 0 || word[-1] != ':') {
        return false;
    }
    const char *extension = word - 1;
    while (extension > line && isalpha((unsigned char)extension[-1])) {
        extension--;
    }
    return extension < word - 1 && extension > line && extension[-1] == '.';
}

static size_t word_length(const char *start) {
    size_t length = 0;
    while (isalnum((unsigned char)start[length]) || start[length] == '-') {
        length++;
    }
    return length;
}

static void add_constant_words(text *out, const char *line) {
    for (const char *next = line; *next != '\0';) {
        size_t length = word_length(next);
        const char *end_quote = strchr("'\"", *next) != NULL ? strchr(next + 1, *next) : NULL;
        if (end_quote != NULL && !is_frame(line)) {
            length = (size_t)(end_quote - next) + 1;
        } else if (length == 0) {
            length = 1;
        } else if (strcspn(next, "0123456789") >= length || is_line_number(line, next)) {
            text_printf(out, "%.*s ", (int)length, next);
        }
        next += length;
    }
    text_add_string(out, "\n");
}

/* Once each, however deep a recursion went. */
static void add_new_frame(text *frames, const char *line) {
    text frame = {0};
    add_constant_words(&frame, line);
    if (strstr(text_string(frames), frame.bytes) == NULL) {
        text_add_string(frames, frame.bytes);
    }
    text_free(&frame);
}

void crash_signature_add(text *out, const char *output, bool went_down) {
    char *lines = memory_copy(output, strlen(output));
    const char *message = NULL;
    const char *last = "";
    text frames = {0};
    char *rest = NULL;
    for (char *line = strtok_r(lines, "\n", &rest); line != NULL; line = strtok_r(NULL, "\n", &rest)) {
        if (is_frame(line)) {
            add_new_frame(&frames, line);
        } else {
            message = names_an_error(line) ? line : message;
            last = line;
        }
    }
    if (went_down || (message != NULL && frames.length > 0)) {
        add_constant_words(out, message != NULL ? message : last);
        text_add_string(out, text_string(&frames));
    }
    text_free(&frames);
    free(lines);
}
