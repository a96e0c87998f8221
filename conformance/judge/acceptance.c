#include "judge/acceptance.h"

#include "judge/lines.h"
#include "judge/session.h"

certainty acceptance_of(judge *self, const client *sender, const sent_line *sent) {
    if (sent->members.fate == COPROTO_MUST_REJECT || line_refusal(sent) == YES) {
        return NO;
    }
    if (sent->witnessed && !sent->has_twin) {
        return YES;
    }
    bool needs_host = is_host_only(sent->type);
    if (needs_host && !session_may_be_host(self, sender, sent->sent, sent->done)) {
        return NO;
    }
    bool certain = line_must_be_taken(sent) && coproto_describe(sent->type)->audience != COPROTO_TO_TARGET &&
                   sent->done < sender->leave.earliest && session_sent_while_active(self, sender, sent) &&
                   (!needs_host || session_must_be_host(self, sender, sent->sent, sent->done));
    return certain ? YES : MAYBE;
}

bool acceptance_shares_cache(coproto_type type, const coproto_record *one, const coproto_record *other) {
    const coproto_descriptor *described = coproto_describe(type);
    bool shares = true;
    for (size_t i = 0; i < described->cache_key_count; i++) {
        shares &= one->value[described->cache_keys[i]] == other->value[described->cache_keys[i]];
    }
    return shares;
}

/* When the first accepted packet that was sent after `moment`, and is cached in place of `like`, was surely
 * handled. */
static coproto_time next_accepted(judge *self, const client *sender, coproto_type type,
                                  const coproto_record *like, size_t position, coproto_time moment) {
    const stream *lines = &sender->streams[type];
    for (; position < stream_end(lines); position++) {
        const sent_line *sent = stream_at(lines, position);
        if (acceptance_replaces_cache(sent) && sent->sent > moment &&
            acceptance_shares_cache(type, like, &sent->members) && acceptance_of(self, sender, sent) == YES) {
            return sent->done;
        }
    }
    return NEVER;
}

coproto_time acceptance_first(judge *self, coproto_type type, const coproto_record *like,
                              coproto_time moment) {
    coproto_time first = NEVER;
    FOR_EACH_CLIENT(self, each) {
        first = earlier(first, next_accepted(self, each, type, like, each->streams[type].first, moment));
    }
    return first;
}

coproto_time acceptance_superseded(judge *self, const client *sender, size_t position, coproto_type type) {
    const sent_line *sent = stream_at(&sender->streams[type], position);
    coproto_time by_own = next_accepted(self, sender, type, &sent->members, position + 1, sent->sent);
    return earlier(by_own, coproto_describe(type)->caching == COPROTO_CACHED_FOR_EACH_SENDER
                               ? sender->leave.latest
                               : acceptance_first(self, type, &sent->members, sent->done));
}
