#include "judge/relay_messages.h"

#include "judge/findings.h"

#include <stdlib.h>

/* The network may put an older number behind a newer one, but never gives one twice. */
static void check_older_number(judge *self, client *recipient, const received_numbers *got, uint32_t number) {
    bool is_repeated = false;
    self->line_overtaken_at = self->now;
    for (size_t i = 0; i < got->count && i < REMEMBERED_NUMBERS; i++) {
        is_repeated |= got->ring[i].number == number;
        if (!coproto_number_is_newer(number, got->ring[i].number)) {
            self->line_overtaken_at = earlier(self->line_overtaken_at, got->ring[i].arrived);
        }
    }
    if (is_repeated) {
        char *expected = string_printf("a number newer than %u, and not %u", got->newest, number);
        report(self, BREACH(SYMPTOM_MALFORMED, "got a number that it had got before", COPROTO_MSG_3),
               &(occasion){.at = recipient, .expected = expected});
        free(expected);
    }
}

void relay_message_check_number(judge *self, client *recipient, coproto_type family, uint32_t number) {
    if (recipient->got_numbers == NULL) {
        recipient->got_numbers = memory_new(COPROTO_FAMILIES * sizeof *recipient->got_numbers);
    }
    received_numbers *got = &recipient->got_numbers[family];
    note_exercised(self, rule_if(got->count > 0, COPROTO_MSG_3));
    if (coproto_number_is_newer(number, got->newest)) {
        got->newest = number;
    } else {
        check_older_number(self, recipient, got, number);
    }
    got->ring[got->count % REMEMBERED_NUMBERS].number = number;
    got->ring[got->count++ % REMEMBERED_NUMBERS].arrived = self->now;
}

void relay_message_check_class(judge *self, client *recipient, const coproto_packet *packet,
                               const sent_line *source) {
    bool is_unreliable = self->line_envelope.is_unreliable;
    if (coproto_type_delivery(packet->type) == COPROTO_RELIABLE) {
        note_exercised(self, COPROTO_MSG_2);
        report(self,
               BREACH(SYMPTOM_MALFORMED, "got an unreliable message of a type that is to be sent reliably",
                      rule_if(is_unreliable && packet->type != COPROTO_NO_PACKET, COPROTO_MSG_2)),
               &(occasion){.at = recipient, .expected = "a reliable message"});
        return;
    }
    /* A relay may pass a packet on in the class that it came in. */
    if (source != NULL && source->is_unreliable &&
        self->line_envelope.header_length + self->line_length <= LONGEST_UNRELIABLE_MESSAGE) {
        note_exercised(self, COPROTO_MSG_5);
        report(self,
               BREACH(SYMPTOM_MALFORMED, "got a reliable message of a type that should be sent unreliably",
                      rule_if(!is_unreliable, COPROTO_MSG_5)),
               &(occasion){.at = recipient, .cause = source, .expected = "an unreliable message"});
    }
}
