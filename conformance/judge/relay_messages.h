/* What a relay's message has that a line has not: its delivery class (MSG-2, MSG-5) and its number (MSG-3).
 */
#ifndef JUDGE_RELAY_MESSAGES_H
#define JUDGE_RELAY_MESSAGES_H

#include "judge/model.h"

/* Before the packet is judged. Sets `line_overtaken_at`. */
void relay_message_check_number(judge *self, client *recipient, coproto_type family, uint32_t number);
/* `source` is the line that it is a copy of, or NULL. */
void relay_message_check_class(judge *self, client *recipient, const coproto_packet *packet,
                               const sent_line *source);

/* Whether the packet that is being judged may have passed the relay's answers to the recipient's handshake.
 */
static inline bool may_have_overtaken(const judge *self, const client *recipient) {
    return self->line_envelope.is_unreliable && recipient->activation.tries > 0;
}

#endif
