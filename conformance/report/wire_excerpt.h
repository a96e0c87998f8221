/* The last steps on the wire before a finding, as lines of text. */
#ifndef REPORT_WIRE_EXCERPT_H
#define REPORT_WIRE_EXCERPT_H

#include "transcript/finding.h"
#include "transcript/transcript.h"

/* Lines of printable ASCII: milliseconds since the transcript began, client, direction, bytes. The
 * last is the one that the finding is at, and starts with "=>". */
typedef LIST(char *) wire_excerpt;

/* Empty if the transcript is. */
wire_excerpt wire_excerpt_of(const transcript *record, const finding *found);
void wire_excerpt_free(wire_excerpt *excerpt);

#endif
