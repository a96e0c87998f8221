/* A client's recorded bytes, as the text of a script's step. */
#ifndef REPLAY_WIRE_TEXT_H
#define REPLAY_WIRE_TEXT_H

#include "results/capture_summary.h"
#include "support/text.h"

/* Each player id in them becomes that of the last of the first `opened` connections to have had it. */
void wire_text_add(text *out, const char *bytes, size_t length, const capture_summary *recorded,
                   size_t opened);

#endif
