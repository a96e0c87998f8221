#include "coproto/framer.h"

#include "coproto/limits.h"

#include <stdlib.h>
#include <string.h>

/* Doubling it leads to COPROTO_MAX_LINE exactly. */
enum { FIRST_CAPACITY = COPROTO_MAX_LINE / 256 };

static bool hold(coproto_framer *framer, const char *bytes, size_t length) {
    size_t wanted = framer->held_length + length;
    if (wanted > framer->capacity) {
        size_t capacity = FIRST_CAPACITY;
        while (capacity < wanted) {
            capacity *= 2;
        }
        char *grown = realloc(framer->held, capacity);
        if (grown == NULL) {
            return false;
        }
        framer->held = grown;
        framer->capacity = capacity;
    }
    memcpy(framer->held + framer->held_length, bytes, length);
    framer->held_length = wanted;
    return true;
}

/* Takes a piece of one line. `ends` says that the LF came after it. */
static coproto_frame take_piece(coproto_framer *framer, const char *piece, size_t length, bool ends,
                                const char **line, size_t *line_length) {
    if (framer->skipping) {
        framer->skipping = !ends;
        return COPROTO_FRAME_MORE;
    }
    if (length > COPROTO_MAX_LINE - framer->held_length) {
        framer->held_length = 0;
        framer->skipping = !ends;
        return COPROTO_FRAME_OVERSIZED;
    }
    if (ends && framer->held_length == 0) {
        *line = piece;
        *line_length = length;
        return COPROTO_FRAME_LINE;
    }
    if (!hold(framer, piece, length)) {
        return COPROTO_FRAME_NO_MEMORY;
    }
    if (!ends) {
        return COPROTO_FRAME_MORE;
    }
    *line = framer->held;
    *line_length = framer->held_length;
    framer->held_length = 0;
    return COPROTO_FRAME_LINE;
}

coproto_frame coproto_framer_next(coproto_framer *framer, const char **input, size_t *length,
                                  const char **line, size_t *line_length) {
    coproto_frame frame = COPROTO_FRAME_MORE;
    while (frame == COPROTO_FRAME_MORE && *length > 0) {
        const char *piece = *input;
        const char *line_feed = memchr(piece, '\n', *length);
        bool ends = line_feed != NULL;
        size_t piece_length = ends ? (size_t)(line_feed - piece) : *length;
        *input += piece_length + ends;
        *length -= piece_length + ends;
        frame = take_piece(framer, piece, piece_length, ends, line, line_length);
    }
    return frame;
}

void coproto_framer_free(coproto_framer *framer) {
    free(framer->held);
    *framer = (coproto_framer){0};
}
