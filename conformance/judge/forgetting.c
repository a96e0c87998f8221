#include "judge/forgetting.h"

#include "judge/acceptance.h"
#include "judge/backlog.h"
#include "judge/clients.h"
#include "judge/deferred.h"
#include "judge/lines.h"
#include "judge/session.h"
#include "judge/unknown_lines.h"

enum { STREAM_LIMIT = 16384, DOUBTFUL_LIMIT = 64, MOST_FORMER_HOSTS = 16 };

/* How long past its deadline a line is kept, so that a late copy is still recognised. */
#define AFTERLIFE (6 * COPROTO_SECOND)

void forget_excess_lines(judge *self, client *sender) {
    FOR_EACH_STREAM(type) {
        stream *lines = &sender->streams[type];
        if (lines->kept.count < STREAM_LIMIT) {
            continue;
        }
        size_t end = lines->first + STREAM_LIMIT / 2;
        if (type != OTHER_STREAM) {
            self->verdict.unjudged.packets[NOT_JUDGED_FORGOTTEN] +=
                end > lines->unjudged ? end - lines->unjudged : 0;
            unknown_lines_excuse(self, sender, (coproto_type)type, stream_at(lines, end - 1)->sent,
                                 later(self->now, stream_at(lines, end - 1)->flushed), NOT_JUDGED_FORGOTTEN);
        }
        lines_drop(lines, STREAM_LIMIT / 2);
        lines->lost = true;
    }
}

/* Whether the relay may still repeat the kept line as catch-up. */
static bool is_cached(judge *self, client *sender, coproto_type type, size_t index, coproto_time horizon) {
    const stream *lines = &sender->streams[type];
    return acceptance_of(self, sender, lines->kept.items[index]) != NO &&
           acceptance_superseded(self, sender, lines->first + index, type) > horizon;
}

/* Keeps what may still be the client's latest accepted packet of its type: its scope, or catch-up. An earlier
 * one that is cached apart from that is given up. */
static void forget_old_lines(judge *self, client *sender, int type, coproto_time horizon) {
    stream *lines = &sender->streams[type];
    size_t old = 0;
    while (lines->first + old < lines->unjudged && lines->kept.items[old]->flushed < horizon) {
        old++;
    }
    const coproto_descriptor *described = old > 0 ? coproto_describe(lines->kept.items[0]->type) : NULL;
    if (described == NULL || (described->caching == COPROTO_NOT_CACHED && !described->sets_scope)) {
        lines_drop(lines, old);
        return;
    }
    size_t needed = old;
    for (size_t i = old; i-- > 0;) {
        certainty accepted = acceptance_of(self, sender, lines->kept.items[i]);
        if (accepted != NO) {
            needed = i;
        }
        if (accepted == YES && acceptance_replaces_cache(lines->kept.items[i])) {
            break;
        }
    }
    if (old - needed > DOUBTFUL_LIMIT) {
        needed = old;
        lines->lost = true;
        unknown_lines_excuse_cache(self, sender, (coproto_type)type, NOT_JUDGED_FORGOTTEN);
    }
    for (size_t i = 0; described->cache_key_count > 0 && i < needed; i++) {
        if (is_cached(self, sender, (coproto_type)type, i, horizon)) {
            unknown_lines_excuse_cache(self, sender, (coproto_type)type, NOT_JUDGED_FORGOTTEN);
        }
    }
    lines_drop(lines, needed);
}

/* Whether the relay may still repeat one of its packets as catch-up. */
static bool may_be_cached(judge *self, client *gone, coproto_type type, coproto_time horizon) {
    const stream *lines = &gone->streams[type];
    for (size_t i = lines->kept.count; i-- > 0;) {
        if (is_cached(self, gone, type, i, horizon)) {
            return true;
        }
        if (coproto_describe(type)->cache_key_count == 0 &&
            acceptance_of(self, gone, lines->kept.items[i]) != NO) {
            break;
        }
    }
    return false;
}

/* `room` counts down the clients that are kept only for what the relay may have cached of them. */
static bool is_forgettable(judge *self, client *gone, coproto_time horizon, unsigned *room) {
    if (gone->closed > horizon || gone->leave.latest > horizon || deferred_concerns(self, gone)) {
        return false;
    }
    COPROTO_FOR_EACH_GAMEPLAY_TYPE(type) {
        if (coproto_describe(type)->caching != COPROTO_CACHED_LATEST_OF_ALL ||
            !may_be_cached(self, gone, type, horizon)) {
            continue;
        }
        if (*room > 0) {
            --*room;
            return false;
        }
        unknown_lines_excuse_cache(self, gone, type, NOT_JUDGED_FORGOTTEN);
    }
    return true;
}

/* What a client that is behind has yet to read is kept, up to a limit. A cut lacks what is older than its
 * lead-in. */
static coproto_time oldest_unread(judge *self) {
    coproto_time lead_in = self->settings.window->from - WINDOW_LEAD_IN;
    coproto_time limit = later(self->now - LONGEST_BACKLOG, earlier(lead_in, self->now - AFTERLIFE));
    coproto_time oldest = backlog_oldest(self, self->now - AFTERLIFE);
    if (oldest >= limit) {
        return oldest;
    }
    FOR_EACH_CLIENT(self, each) {
        if (backlog_arrival(self, each) < limit) {
            excuse_grant(self, each,
                         (excuse){.kind = EXCUSE_LONG_BEHIND,
                                  .during = {self->now, each->behind.latest},
                                  .reason = NOT_JUDGED_FORGOTTEN});
        }
    }
    return limit;
}

void forget_old(judge *self) {
    if (self->now < self->keeps_all_until) {
        return;
    }
    coproto_time line_horizon = oldest_unread(self) - self->settings.deadline - AFTERLIFE;
    coproto_time horizon = line_horizon - self->settings.deadline;
    unsigned room = MOST_FORMER_HOSTS;
    excuses_forget(&self->outside_excuses, horizon);
    for (size_t i = self->clients.count; i-- > 0;) {
        client *each = self->clients.items[i];
        if (is_forgettable(self, each, horizon, &room)) {
            session_forget(self, each);
            client_remove(self, i);
        } else if (each->opened < line_horizon) {
            FOR_EACH_STREAM(type) {
                forget_old_lines(self, each, type, line_horizon);
            }
            excuses_forget(&each->excuses, horizon);
        }
    }
}
