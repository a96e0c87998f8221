/* However the bytes are cut, the lines are those that splitting the whole at each LF gives. The first byte
 * chooses the cuts, and a byte of 1 stands for a run of letters, so that short inputs reach the limit. */
#include "support/text.h"
#include "targets/target.h"

#include <coproto/framer.h>
#include <coproto/limits.h>
#include <string.h>

enum { RUN = COPROTO_MAX_LINE / 2 - 2, MOST_BYTES = 4 * COPROTO_MAX_LINE };

static void add_frame(text *frames, const char *line, size_t length) {
    text_add_string(frames, length > COPROTO_MAX_LINE ? "oversized" : ">");
    text_add(frames, line, length > COPROTO_MAX_LINE ? 0 : length);
    text_add_string(frames, "\n");
}

static text split(const text *stream) {
    text frames = {0};
    const char *line = text_string(stream);
    for (const char *end = line + stream->length; line < end;) {
        const char *feed = memchr(line, '\n', (size_t)(end - line));
        size_t length = (size_t)((feed != NULL ? feed : end) - line);
        if (feed != NULL || length > COPROTO_MAX_LINE) {
            add_frame(&frames, line, length);
        }
        line += length + 1;
    }
    return frames;
}

static text frame_in_pieces(const text *stream, size_t piece) {
    text frames = {0};
    coproto_framer framer = {0};
    for (size_t at = 0; at < stream->length; at += piece) {
        const char *input = stream->bytes + at;
        size_t left = piece < stream->length - at ? piece : stream->length - at;
        const char *line = NULL;
        size_t length = 0;
        for (coproto_frame frame;
             (frame = coproto_framer_next(&framer, &input, &left, &line, &length)) != COPROTO_FRAME_MORE;) {
            add_frame(&frames, line, frame == COPROTO_FRAME_LINE ? length : SIZE_MAX);
        }
        REQUIRE(left == 0 && framer.capacity <= COPROTO_MAX_LINE);
    }
    coproto_framer_free(&framer);
    return frames;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static char run[RUN];
    if (size == 0) {
        return 0;
    }
    text stream = {0};
    for (size_t i = 1; i < size && stream.length < MOST_BYTES; i++) {
        text_add(&stream, data[i] == 1 ? memset(run, 'a', RUN) : (const void *)&data[i],
                 data[i] == 1 ? RUN : 1);
    }
    text expected = split(&stream);
    const size_t pieces[] = {1 + data[0] + stream.length / 256, RUN + data[0], MOST_BYTES + RUN};
    for (size_t i = 0; i < sizeof pieces / sizeof *pieces; i++) {
        text frames = frame_in_pieces(&stream, pieces[i]);
        REQUIRE(frames.length == expected.length &&
                memcmp(text_string(&frames), text_string(&expected), frames.length) == 0);
        text_free(&frames);
    }
    text_free(&expected);
    text_free(&stream);
    return 0;
}
