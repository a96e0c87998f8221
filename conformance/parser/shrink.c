#include "parser/shrink.h"

#include "mutator/mutator.h"
#include "parser/expectation.h"
#include "parser/mutation.h"
#include "support/memory.h"

#include <coproto/limits.h>
#include <coproto/packet.h>
#include <stdlib.h>
#include <string.h>

enum { WIDEST_SLIDE = 6 /* an escape */, LONGEST_SLID = 1000 };

typedef struct {
    text *input;
    input_test *holds;
    void *user;
} shrinking;

static bool try_change(shrinking *self, size_t start, size_t length, const char *bytes, size_t count) {
    text changed = {0};
    text_add(&changed, self->input->bytes, self->input->length);
    text_splice(&changed, start, length, bytes, count);
    bool holds = input_is_line(&changed) && self->holds(self->user, &changed);
    text_free(holds ? self->input : &changed);
    *self->input = holds ? changed : *self->input;
    return holds;
}

static bool try_without(shrinking *self, size_t start, size_t length) {
    return length > 0 && start + length <= self->input->length && try_change(self, start, length, "", 0);
}

/* Written out again, it has lost its rare spellings and unknown members. */
static void try_plain(shrinking *self) {
    coproto_packet packet;
    char *plain = memory_new(COPROTO_MAX_LINE);
    memory_require(coproto_validate(self->input->bytes, self->input->length, COPROTO_FROM_CLIENT, &packet));
    size_t length = packet.usable ? coproto_encode(&packet, plain, COPROTO_MAX_LINE) : 0;
    try_change(self, 0, self->input->length, plain, length);
    coproto_packet_free(&packet);
    free(plain);
}

static void drop_members(shrinking *self) {
    const text *input = self->input;
    for (size_t at = 0; at < input->length && input->length <= LONGEST_SLID * 8;) {
        char mark = input->bytes[at];
        if (mark != ',' && mark != '{' && mark != '[' && mark != ':') {
            at++;
            continue;
        }
        size_t end =
            (size_t)(mutator_member_end(input->bytes + at + 1, input->bytes + input->length) - input->bytes);
        bool has_shrunk = mark == ',' ? try_without(self, at, end - at)
                          : mark == ':'
                              ? end - at > 2 && try_change(self, at + 1, end - at - 1, "1", 1)
                              : try_without(self, at + 1, end - at - 1 + (input->bytes[end] == ','));
        at += !has_shrunk;
    }
}

/* Brackets go only in pairs, from the innermost ones. */
static bool try_unnesting(shrinking *self, size_t width) {
    const char *innermost = memmem(self->input->bytes, self->input->length, "[]", 2);
    size_t middle = innermost != NULL ? (size_t)(innermost + 1 - self->input->bytes) : 0;
    return middle >= width && try_without(self, middle - width, 2 * width);
}

static void drop_runs(shrinking *self) {
    for (size_t width = self->input->length / 2; width > 0;
         width = width > 2 * WIDEST_SLIDE ? width / 2 : width - 1) {
        while (try_unnesting(self, width)) {
        }
        bool is_short = self->input->length <= LONGEST_SLID;
        size_t step =
            is_short ? (width <= WIDEST_SLIDE ? 1 : width) : width * (1 + self->input->length / width / 64);
        for (size_t at = 0; at < self->input->length;) {
            at += try_without(self, at, width) ? 0 : step;
        }
    }
}

void shrink_input(text *input, input_test *holds, void *user) {
    shrinking self = {input, holds, user};
    try_plain(&self);
    for (size_t before = SIZE_MAX; input->length < before;) {
        before = input->length;
        drop_members(&self);
        drop_runs(&self);
    }
}
