#include "judge/lines.h"

#include "judge/excuses.h"
#include "support/characters.h"

#include <stdlib.h>
#include <string.h>

enum { EXCERPT_LIMIT = 200 };

sent_line *line_add(judge *self, client *sender, coproto_type type, const char *line, size_t length) {
    stream *lines = &sender->streams[coproto_is_forwarded(type) ? (int)type : OTHER_STREAM];
    size_t words = (self->slot_taken.count + 63) / 64;
    static const char REST[] = "...";
    size_t kept = length <= EXCERPT_LIMIT ? length : character_start(line, length, EXCERPT_LIMIT);
    size_t excerpt_length = kept < length ? kept + strlen(REST) : kept;
    sent_line *added = memory_new(sizeof *added + words * sizeof(uint64_t) + excerpt_length);
    added->type = type;
    added->sent = self->now;
    added->place = self->place;
    added->length = length;
    added->slots = words * 64;
    added->excerpt = (char *)(added->delivered + words);
    added->excerpt_length = excerpt_length;
    if (excerpt_length > 0) {
        memcpy(added->excerpt, line, kept);
        memcpy(added->excerpt + kept, REST, excerpt_length - kept);
    }
    LIST_ADD(lines->kept, added);
    return added;
}

void lines_drop(stream *lines, size_t count) {
    if (count == 0) {
        return;
    }
    for (size_t i = 0; i < count; i++) {
        free(lines->kept.items[i]->npcs);
        free(lines->kept.items[i]);
    }
    lines->kept.count -= count;
    memmove(lines->kept.items, lines->kept.items + count, lines->kept.count * sizeof(sent_line *));
    lines->first += count;
    size_t *positions[] = {&lines->unestablished, &lines->unsettled, &lines->undelivered, &lines->unjudged};
    for (size_t i = 0; i < COUNT_OF(positions); i++) {
        if (*positions[i] < lines->first) {
            *positions[i] = lines->first;
        }
    }
}

bool line_is_delivered(const sent_line *sent, const client *recipient) {
    return recipient->slot < sent->slots &&
           (sent->delivered[recipient->slot / 64] >> recipient->slot % 64 & 1) != 0;
}

void line_note_delivered(sent_line *sent, const client *recipient) {
    if (recipient->slot < sent->slots) {
        sent->delivered[recipient->slot / 64] |= UINT64_C(1) << recipient->slot % 64;
    }
}

bool line_is_aimed_at(const sent_line *sent, const client *each) {
    return each->id == 0 || sent->members.value[COPROTO_TARGET_PLAYER_ID] == each->id;
}

bool line_is_acceptable(const sent_line *sent) {
    return sent->members.fate == COPROTO_MUST_ACCEPT && !sent->throttled && line_refusal(sent) == NO;
}

bool line_must_be_taken(const sent_line *sent) {
    return line_is_acceptable(sent) && !sent->is_unsure;
}

void line_ends_excuses(judge *self, client *sender, const sent_line *sent) {
    if (!line_must_be_taken(sent)) {
        return;
    }
    const coproto_descriptor *described = coproto_describe(sent->type);
    excuse_end(self, sender, EXCUSE_UNKNOWN_LATEST, described, sent->sent, sent->done);
    if (described->sets_scope) {
        excuse_end(self, sender, EXCUSE_HELLO_SCOPE, NULL, sent->sent, sent->done);
    }
}

/* Whether the relay is done with `earlier_line` once it has taken `witness`. It rejects an older number. */
static bool keeps_order(const sent_line *earlier_line, const sent_line *witness) {
    return witness == NULL || (!witness->is_unreliable && !earlier_line->is_unreliable) ||
           (witness->type == earlier_line->type && witness->number != 0 && earlier_line->number != 0);
}

void lines_establish(judge *self, client *sender, const sent_line *witness) {
    coproto_time moment = witness != NULL ? witness->sent : self->now;
    FOR_EACH_STREAM(i) {
        stream *lines = &sender->streams[i];
        while (lines->unestablished < stream_end(lines) &&
               stream_at(lines, lines->unestablished)->sent < moment &&
               keeps_order(stream_at(lines, lines->unestablished), witness)) {
            sent_line *handled = stream_at(lines, lines->unestablished++);
            handled->done = earlier(handled->done, self->now);
            line_ends_excuses(self, sender, handled);
        }
    }
    if (sender->activation.demand.sent < moment && sender->activation.demand.done > self->now &&
        (witness == NULL || !witness->is_unreliable)) {
        sender->activation.demand.done = self->now;
        note_session_changed(self, sender);
    }
}

void lines_settle(judge *self, client *settled) {
    lines_establish(self, settled, NULL);
    FOR_EACH_STREAM(i) {
        stream *lines = &settled->streams[i];
        while (lines->unsettled < stream_end(lines)) {
            sent_line *handled = stream_at(lines, lines->unsettled++);
            handled->flushed = earlier(handled->flushed, self->now);
        }
    }
}
