/* The lines that a client has sent, and how far the relay is known to have come with them. */
#ifndef JUDGE_LINES_H
#define JUDGE_LINES_H

#include "judge/model.h"

/* A new line at the end of the client's stream for `type`, with the start of its text. */
sent_line *line_add(judge *self, client *sender, coproto_type type, const char *line, size_t length);
/* Frees the oldest. */
void lines_drop(stream *lines, size_t count);

bool line_is_delivered(const sent_line *sent, const client *recipient);
void line_note_delivered(sent_line *sent, const client *recipient);
/* A client whose id is not known yet may be any target. */
bool line_is_aimed_at(const sent_line *sent, const client *each);
/* Whether every legal relay takes it, if it arrives, and the base rules on the state of the session allow. */
bool line_is_acceptable(const sent_line *sent);
/* The same, and it surely arrives in its turn. */
bool line_must_be_taken(const sent_line *sent);

/* Whether an extension's rules kept the relay from taking it. A copy shows that they did not. */
static inline certainty line_refusal(const sent_line *sent) {
    return sent->witnessed && !sent->has_twin ? NO : sent->refused.is_due;
}

/* The relay has taken `witness`, and so is done with the lines that it cannot have overtaken. With NULL, it
 * is done with all. */
void lines_establish(judge *self, client *sender, const sent_line *witness);
/* The settle time has passed for all that the client did. */
void lines_settle(judge *self, client *settled);
/* Ends the excuses that last until a packet like this one has been handled, which is by its `done`. */
void line_ends_excuses(judge *self, client *sender, const sent_line *sent);

#endif
