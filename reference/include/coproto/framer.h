/* Cuts a byte stream into lines, in at most COPROTO_MAX_LINE bytes of memory. */
#ifndef COPROTO_FRAMER_H
#define COPROTO_FRAMER_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A zeroed framer is ready for use. */
typedef struct {
    char *held;
    size_t held_length; /* bytes of a line whose LF has not come yet */
    size_t capacity;
    bool skipping; /* inside an oversized line */
} coproto_framer;

typedef enum {
    COPROTO_FRAME_MORE,      /* the input is used up */
    COPROTO_FRAME_LINE,      /* *line is a line without its LF, valid until the next call */
    COPROTO_FRAME_OVERSIZED, /* once a line, as soon as it passes the limit; the rest is skipped */
    COPROTO_FRAME_NO_MEMORY
} coproto_frame;

/* Takes bytes from *input, advancing it and lowering *length. Call it until it returns MORE. */
coproto_frame coproto_framer_next(coproto_framer *framer, const char **input, size_t *length,
                                  const char **line, size_t *line_length);
void coproto_framer_free(coproto_framer *framer);

#ifdef __cplusplus
}
#endif
#endif
