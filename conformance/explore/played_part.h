/* The part of a session that was played before a fault ended it. */
#ifndef EXPLORE_PLAYED_PART_H
#define EXPLORE_PLAYED_PART_H

#include "generator/session.h"
#include "transcript/transcript.h"

/* Drops the moves that the transcript did not reach, and the rounds. In its script, `header_lines` came
 * before the first step. Returns whether any move was dropped. */
bool session_keep_played(session *self, const transcript *record, unsigned header_lines);

#endif
