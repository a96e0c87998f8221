#include "judge/session.h"

static bool is_surely_active_at(const client *each, coproto_time moment) {
    return each->activation.active.latest <= moment && moment < each->leave.earliest;
}

static bool surely_found_room(const judge *self, const client *asker) {
    uint32_t capacity = self->settings.limits.max_players;
    uint32_t rivals = 0;
    FOR_EACH_CLIENT(self, other) {
        rivals += other != asker && other->activation.first_try <= asker->activation.demand.done &&
                  other->leave.latest > asker->activation.demand.sent;
    }
    return !self->verdict.saw_outsiders && rivals < (capacity != 0 ? capacity : self->capacity_seen);
}

/* The first moment from `moment` on at which fewer than `enough` others, with ids below `id_limit`, are
 * surely active. */
static coproto_time first_opening(const judge *self, const client *asker, coproto_time moment,
                                  uint32_t enough, uint64_t id_limit) {
    while (moment != NEVER) {
        uint32_t blockers = 0;
        coproto_time first_leave = NEVER;
        FOR_EACH_CLIENT(self, other) {
            uint64_t id = other->id != 0 ? other->id : UINT32_MAX;
            if (other != asker && id < id_limit && is_surely_active_at(other, moment)) {
                blockers++;
                first_leave = earlier(first_leave, other->leave.earliest);
            }
        }
        if (blockers < enough) {
            break;
        }
        moment = first_leave;
    }
    return moment;
}

static void infer_activations(judge *self) {
    FOR_EACH_CLIENT(self, each) {
        activation *state = &each->activation;
        state->has_room = state->demand.sent != NEVER && surely_found_room(self, each);
        state->granted = state->has_room && state->demand.promise == COPROTO_RULE_NONE;
        state->active.latest = earlier(state->proven, state->granted ? state->demand.done : NEVER);
    }
    uint32_t capacity = self->settings.limits.max_players;
    FOR_EACH_CLIENT(self, each) {
        activation *state = &each->activation;
        state->active.earliest = state->first_try;
        if (capacity != 0 && state->active.latest == NEVER) {
            state->active.earliest = first_opening(self, each, state->first_try, capacity, UINT64_MAX);
        }
    }
}

/* A reign ends only by leaving, so whoever was there when another was shown as host comes after it. */
static coproto_time earliest_reign(const judge *self, const client *each) {
    coproto_time floor = each->activation.active.earliest;
    FOR_EACH_CLIENT(self, other) {
        if (other != each && other->hosting.named < each->leave.earliest) {
            floor = later(floor, other->leave.earliest);
        }
    }
    return floor;
}

static coproto_time earliest_founding(const judge *self, const client *each) {
    coproto_time floor = earliest_reign(self, each);
    if (self->verdict.saw_outsiders) {
        return floor;
    }
    if (each->hosting.inherited != NEVER) {
        return later(each->hosting.inherited, floor);
    }
    if (each->hosting.founding_ruled) {
        return NEVER;
    }
    coproto_time moment = first_opening(self, each, floor, 1, UINT64_MAX);
    return moment <= earlier(each->activation.active.latest, each->leave.latest) ? moment : NEVER;
}

static bool pass_on_reign(const judge *self, const client *leaver) {
    bool changed = false;
    coproto_time start = later(leaver->leave.earliest, leaver->hosting.from);
    FOR_EACH_CLIENT(self, heir) {
        if (heir == leaver || heir->hosting.from <= start) {
            continue;
        }
        coproto_time moment =
            first_opening(self, heir, later(start, earliest_reign(self, heir)), 1, heir->id);
        if (moment < heir->hosting.from && moment <= earlier(leaver->leave.latest, heir->leave.latest)) {
            heir->hosting.from = moment;
            changed = true;
        }
    }
    return changed;
}

static void infer_hosts(judge *self) {
    FOR_EACH_CLIENT(self, each) {
        each->hosting.from = each->activation.active.earliest == NEVER
                                 ? NEVER
                                 : earlier(each->hosting.named, earliest_founding(self, each));
    }
    for (bool changed = true; changed;) {
        changed = false;
        FOR_EACH_CLIENT(self, leaver) {
            if (leaver->hosting.from != NEVER && leaver->leave.earliest != NEVER) {
                changed |= pass_on_reign(self, leaver);
            }
        }
    }
}

void session_infer(judge *self) {
    if (self->session_changed) {
        self->session_changed = false;
        infer_activations(self);
        infer_hosts(self);
    }
}

void session_close_demand(judge *self, client *asker) {
    session_infer(self);
    activation *state = &asker->activation;
    if (state->granted) {
        state->proven = state->active.latest;
        state->after = earlier(state->after, state->demand.sent);
    }
    state->demand.sent = NEVER;
    self->session_changed = true;
}

void session_forget(judge *self, const client *gone) {
    session_infer(self);
    FOR_EACH_CLIENT(self, each) {
        if (each->activation.active.latest <= gone->leave.latest) {
            each->hosting.founding_ruled = true;
        }
        if (each->hosting.from <= gone->leave.latest) {
            each->hosting.inherited = each->hosting.from;
        }
    }
    self->session_changed = true;
}

bool session_surely_active(judge *self, const client *each, coproto_time from, coproto_time to) {
    session_infer(self);
    return each->activation.active.latest <= from && to < each->leave.earliest;
}

unsigned session_count_active(judge *self, coproto_time moment) {
    session_infer(self);
    unsigned count = 0;
    FOR_EACH_CLIENT(self, each) {
        count += is_surely_active_at(each, moment);
    }
    return count;
}

bool session_sent_while_active(judge *self, const client *sender, const action *sent) {
    session_infer(self);
    const activation *state = &sender->activation;
    return sent->sent > state->after || sent->sent > state->active.latest ||
           (state->granted && sent->sent > state->demand.sent);
}

bool session_may_be_host(judge *self, const client *each, coproto_time from, coproto_time to) {
    session_infer(self);
    return each->hosting.from <= to && each->leave.latest > from;
}

bool session_must_be_host(judge *self, const client *each, coproto_time from, coproto_time to) {
    if (each->hosting.named <= from) {
        return true;
    }
    FOR_EACH_CLIENT(self, other) {
        if (other != each && session_may_be_host(self, other, from, to)) {
            return false;
        }
    }
    return !self->verdict.saw_outsiders;
}

certainty session_accepted(judge *self, const client *sender, const action *sent) {
    if (sent->members.fate == COPROTO_MUST_REJECT) {
        return NO;
    }
    if (sent->witnessed && !sent->has_twin) {
        return YES;
    }
    bool needs_host = is_host_only(sent->type);
    if (needs_host && !session_may_be_host(self, sender, sent->sent, sent->done)) {
        return NO;
    }
    bool certain = sent->members.fate == COPROTO_MUST_ACCEPT && sent->type != COPROTO_COMBAT_HIT &&
                   sent->done < sender->leave.earliest && session_sent_while_active(self, sender, sent) &&
                   (!needs_host || session_must_be_host(self, sender, sent->sent, sent->done));
    return certain ? YES : MAYBE;
}

/* When the first accepted packet that was sent after `moment` was surely handled. */
static coproto_time next_accepted(judge *self, const client *sender, coproto_type type, size_t position,
                                  coproto_time moment) {
    const stream *lines = &sender->streams[type];
    for (; position < stream_end(lines); position++) {
        const action *sent = stream_at(lines, position);
        /* A relay may pass over a snapshot with no entries (O-13). */
        bool counts = type != COPROTO_NPC_STATE || sent->npc_count > 0;
        if (counts && sent->sent > moment && session_accepted(self, sender, sent) == YES) {
            return sent->done;
        }
    }
    return NEVER;
}

coproto_time session_first_accepted(judge *self, coproto_type type, coproto_time moment) {
    coproto_time first = NEVER;
    FOR_EACH_CLIENT(self, each) {
        first = earlier(first, next_accepted(self, each, type, each->streams[type].first, moment));
    }
    return first;
}

coproto_time session_superseded(judge *self, const client *sender, size_t position, coproto_type type) {
    const action *sent = stream_at(&sender->streams[type], position);
    coproto_time by_own = next_accepted(self, sender, type, position + 1, sent->sent);
    return earlier(by_own, type == COPROTO_TRANSFORM ? sender->leave.latest
                                                     : session_first_accepted(self, type, sent->done));
}
