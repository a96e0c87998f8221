/* The last steps on the wire before a finding, as lines of text. */
#ifndef REPORT_SHARED_WIRE_EXCERPT_H
#define REPORT_SHARED_WIRE_EXCERPT_H

#include "results/wire_steps.h"
#include "support/text.h"

/* Lines of printable text: milliseconds since the transcript began, client, direction, bytes. The
 * last is the one that the finding is at, and starts with "=>". */
typedef LIST(char *) wire_excerpt;

/* Adds, in brackets, how the line of a step was framed, unless it was written whole and alone. */
void text_add_framing(text *out, const wire_kind *kind, const line_framing *framing);

wire_excerpt wire_excerpt_of(const wire_steps *steps);
void wire_excerpt_free(wire_excerpt *excerpt);
/* One line of the timeline, without an LF. */
void text_add_step(text *out, const wire_step *step, int name_width);

#endif
