#include "report/shared/wire_excerpt.h"

#include <stdlib.h>
#include <string.h>

static int widest_name(const wire_steps *steps) {
    size_t widest = 0;
    for (size_t i = 0; i < steps->count; i++) {
        size_t width = strlen(steps->items[i].client);
        widest = width > widest ? width : widest;
    }
    return (int)widest;
}

static void add_envelope(text *out, const envelope *message) {
    coproto_header header;
    if (message->header_length == 0) {
        text_add_string(out, message->is_unreliable ? " [unreliable]" : "");
        return;
    }
    text_add_string(out, message->is_unreliable ? " [unreliable, " : " [reliable, ");
    if (coproto_header_read(message->header, message->header_length, &header) == NULL) {
        text_printf(out, "%s %u]", coproto_type_name(header.type), header.number);
    } else {
        text_add_string(out, "header ");
        text_add_hex(out, message->header, message->header_length);
        text_add_string(out, "]");
    }
}

void text_add_framing(text *out, const wire_kind *kind, const line_framing *framing) {
    add_envelope(out, &framing->message);
    text_add_string(out, framing->shares_write ? " [same write as its last line]" : "");
    if (framing->pieces > 1) {
        text_printf(out, " [cut over %zu %s: ", framing->pieces,
                    kind->direction == TO_RELAY ? "writes" : "reads");
        for (size_t i = 0; i < framing->pieces && i < PIECES_LISTED; i++) {
            text_printf(out, "%s%zu", i > 0 ? " + " : "", framing->sizes[i]);
        }
        text_add_string(out, framing->pieces > PIECES_LISTED ? " + ... bytes]" : " bytes]");
    }
    text_add_string(out, framing->unended ? " [no LF]" : "");
}

void text_add_step(text *out, const wire_step *step, int name_width) {
    text_printf(out, "%8.1f ms  %-*s %s%s%s", (double)step->elapsed / (double)COPROTO_MILLISECOND, name_width,
                step->client, step->kind->words, step_before_bytes(step->kind, step->bytes), step->bytes);
    text_add_framing(out, step->kind, &step->framing);
}

wire_excerpt wire_excerpt_of(const wire_steps *steps) {
    int name_width = widest_name(steps);
    wire_excerpt lines = {0};
    for (size_t i = 0; i < steps->count; i++) {
        text line = {0};
        text_add_string(&line, i + 1 == steps->count ? "=> " : "   ");
        text_add_step(&line, &steps->items[i], name_width);
        LIST_ADD(lines, line.bytes);
    }
    return lines;
}

void wire_excerpt_free(wire_excerpt *excerpt) {
    for (size_t i = 0; i < excerpt->count; i++) {
        free(excerpt->items[i]);
    }
    free(excerpt->items);
    *excerpt = (wire_excerpt){0};
}
