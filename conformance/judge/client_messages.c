#include "judge/client_messages.h"

#include "judge/acceptance.h"

static void note_form(judge *self, sent_line *sent, const event *message) {
    enum { NO_FEED = 1, FINAL_FEED = 2, INNER_FEED = 4 };
    const char *feed = memchr(message->bytes, '\n', message->length);
    unsigned form = feed == NULL                                   ? NO_FEED
                    : feed + 1 == message->bytes + message->length ? FINAL_FEED
                                                                   : INNER_FEED;
    sent->traits |= self->forms_sent != 0 && (self->forms_sent & form) == 0 ? TRAIT_NEW_FORM : 0;
    self->forms_sent |= form;
    note_exercised(self, COPROTO_MSG_1);
}

static void raise_fate(sent_line *sent, coproto_fate fate, coproto_rule rule) {
    if (sent->members.fate < fate) {
        sent->members.fate = fate;
        sent->members.fate_rule = rule;
    }
}

/* A message that another rule rejects may use up its number or not, but one that MSG-4 rejects never does. */
static void note_number(judge *self, client *sender, sent_line *sent) {
    accepted_numbers *last = &sender->sent_numbers[sent->type];
    const stream *lines = &sender->streams[sent->type];
    if (last->newest != 0 && last->newest_at >= lines->first && last->newest_at < stream_end(lines) &&
        acceptance_of(self, sender, stream_at(lines, last->newest_at)) == YES) {
        last->oldest = last->newest;
        last->has_any = true;
    }
    bool after_oldest = coproto_number_is_newer(sent->number, last->oldest);
    bool after_newest = coproto_number_is_newer(sent->number, last->newest);
    if (!after_oldest && !after_newest && last->has_any) {
        raise_fate(sent, COPROTO_MUST_REJECT, COPROTO_MSG_4);
        note_exercised(self, COPROTO_MSG_4);
        return;
    }
    if (!after_oldest || !after_newest) {
        raise_fate(sent, COPROTO_MAY_ACCEPT, COPROTO_RULE_NONE);
    }
    last->oldest = last->oldest == 0 || !(after_oldest || after_newest) ? sent->number : last->oldest;
    last->newest = after_newest ? sent->number : last->newest;
    last->newest_at = after_newest ? stream_end(lines) - 1 : SIZE_MAX;
}

/* It may overtake what is still on its way. That changes the scope that a snapshot finds, leaves an earlier
 * number stale, and can activate the client before its hello does. */
static void note_unreliable(client *sender, sent_line *sent) {
    sent->is_unreliable = sent->is_unsure = true;
    sender->activation.demand.needs_answer = false;
    FOR_EACH_STREAM(type) {
        const stream *lines = &sender->streams[type];
        bool is_affected = type < COPROTO_FAMILIES || type == (int)sent->type;
        for (size_t i = lines->unestablished; is_affected && i < stream_end(lines); i++) {
            stream_at(lines, i)->is_unsure = true;
        }
    }
    if (coproto_type_delivery(sent->type) == COPROTO_RELIABLE) {
        raise_fate(sent, COPROTO_MAY_ACCEPT, COPROTO_RULE_NONE);
    }
}

void client_message_note(judge *self, client *sender, sent_line *sent, const event *message,
                         uint32_t number) {
    note_form(self, sent, message);
    if (number != 0 && coproto_type_delivery(sent->type) == COPROTO_UNRELIABLE_SEQUENCED) {
        sent->number = number;
        note_number(self, sender, sent);
    }
    if (message->message.is_unreliable) {
        note_unreliable(sender, sent);
    }
}
