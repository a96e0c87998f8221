#include "judge/session.h"

static bool is_surely_active_at(const client *each, coproto_time moment) {
    return each->activation.active.latest <= moment && moment < each->leave.earliest;
}

static bool surely_found_room(const judge *self, const client *asker) {
    uint32_t capacity = self->settings.limits.max_players;
    coproto_time handled = earlier(asker->activation.demand.done, asker->leave.latest);
    uint32_t rivals = 0;
    FOR_EACH_CLIENT_SINCE(self, asker->activation.demand.sent, other) {
        rivals += other != asker && other->activation.first_try <= handled &&
                  other->leave.latest > asker->activation.demand.sent;
    }
    return !self->verdict.saw_outsiders && rivals < (capacity != 0 ? capacity : self->capacity_seen);
}

/* The first moment from `moment` on at which fewer than `enough` others, with ids below `id_limit`, are
 * surely active. */
static coproto_time first_with_fewer(const judge *self, const client *asker, coproto_time moment,
                                     uint32_t enough, uint64_t id_limit) {
    while (moment != NEVER) {
        uint32_t blockers = 0;
        coproto_time first_leave = NEVER;
        FOR_EACH_CLIENT_SINCE(self, moment, other) {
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
    for (size_t i = 0; i < self->to_infer.count; i++) {
        activation *state = &self->to_infer.items[i]->activation;
        state->has_room = state->demand.sent != NEVER && surely_found_room(self, self->to_infer.items[i]);
        state->granted = state->has_room && state->demand.promise == COPROTO_RULE_NONE;
        state->active.latest = earlier(state->proven, state->granted ? state->demand.done : NEVER);
    }
    uint32_t capacity = self->settings.limits.max_players;
    for (size_t i = 0; i < self->to_infer.count; i++) {
        client *each = self->to_infer.items[i];
        activation *state = &each->activation;
        state->active.earliest = state->first_try;
        if (capacity != 0 && state->active.latest == NEVER) {
            state->active.earliest = first_with_fewer(self, each, state->first_try, capacity, UINT64_MAX);
        }
    }
}

/* A host stays one until it leaves, so whoever was there when another was shown as host comes after it. */
static coproto_time earliest_turn_as_host(const judge *self, const client *each) {
    coproto_time floor = each->activation.active.earliest;
    FOR_EACH_CLIENT_SINCE(self, each->activation.active.earliest, other) {
        if (other != each && other->hosting.named < each->leave.earliest) {
            floor = later(floor, other->leave.earliest);
        }
    }
    return floor;
}

static coproto_time earliest_as_first_host(const judge *self, const client *each) {
    coproto_time floor = earliest_turn_as_host(self, each);
    if (self->verdict.saw_outsiders) {
        return floor;
    }
    if (each->hosting.inherited != NEVER) {
        return later(each->hosting.inherited, floor);
    }
    if (each->hosting.first_host_ruled) {
        return NEVER;
    }
    coproto_time moment = first_with_fewer(self, each, floor, 1, UINT64_MAX);
    return moment <= earlier(each->activation.active.latest, each->leave.latest) ? moment : NEVER;
}

static bool hand_over(const judge *self, const client *leaver) {
    bool changed = false;
    coproto_time start = later(leaver->leave.earliest, leaver->hosting.from);
    for (size_t i = 0; i < self->to_infer.count; i++) {
        client *heir = self->to_infer.items[i];
        coproto_time end = earlier(leaver->leave.latest, heir->leave.latest);
        if (heir == leaver || heir->hosting.from <= start ||
            later(start, heir->activation.active.earliest) > end) {
            continue;
        }
        coproto_time moment =
            first_with_fewer(self, heir, later(start, earliest_turn_as_host(self, heir)), 1, heir->id);
        if (moment < heir->hosting.from && moment <= end) {
            heir->hosting.from = moment;
            changed = true;
        }
    }
    return changed;
}

static void infer_hosts(judge *self) {
    coproto_time first_active = NEVER;
    for (size_t i = 0; i < self->to_infer.count; i++) {
        client *each = self->to_infer.items[i];
        first_active = earlier(first_active, each->activation.active.earliest);
        each->hosting.from = each->activation.active.earliest == NEVER
                                 ? NEVER
                                 : earlier(each->hosting.named, earliest_as_first_host(self, each));
    }
    for (bool changed = true; changed;) {
        changed = false;
        FOR_EACH_CLIENT_SINCE(self, first_active, leaver) {
            if (leaver->hosting.from != NEVER && leaver->leave.earliest != NEVER) {
                changed |= hand_over(self, leaver);
            }
        }
    }
}

/* What is learnt of one client says nothing new of those who had left before it came. */
void session_infer(judge *self) {
    if (self->changed_since == NEVER) {
        return;
    }
    self->to_infer.count = 0;
    FOR_EACH_CLIENT_SINCE(self, self->changed_since, each) {
        LIST_ADD(self->to_infer, each);
    }
    self->changed_since = NEVER;
    infer_activations(self);
    infer_hosts(self);
}

void session_close_demand(judge *self, client *asker) {
    session_infer(self);
    activation *state = &asker->activation;
    if (state->granted) {
        state->proven = state->active.latest;
        state->after = earlier(state->after, state->demand.sent);
    }
    state->demand.sent = NEVER;
    state->has_room = state->granted = false;
}

void session_forget(judge *self, const client *gone) {
    session_infer(self);
    FOR_EACH_CLIENT(self, each) {
        if (each->opened > gone->leave.latest) {
            break;
        }
        if (each->activation.active.latest <= gone->leave.latest) {
            each->hosting.first_host_ruled = true;
        }
        if (each->hosting.from <= gone->leave.latest) {
            each->hosting.inherited = each->hosting.from;
        }
    }
}

bool session_surely_active(judge *self, const client *each, coproto_time from, coproto_time to) {
    session_infer(self);
    return each->activation.active.latest <= from && to < each->leave.earliest;
}

unsigned session_count_active(judge *self, coproto_time moment) {
    session_infer(self);
    unsigned count = 0;
    FOR_EACH_CLIENT_SINCE(self, moment, each) {
        count += is_surely_active_at(each, moment);
    }
    return count;
}

bool session_sent_while_active(judge *self, const client *sender, const sent_line *sent) {
    session_infer(self);
    const activation *state = &sender->activation;
    return sent->sent > state->after || sent->sent > state->active.latest ||
           (state->granted && sent->sent > state->demand.sent);
}

bool session_may_be_host(judge *self, const client *each, coproto_time from, coproto_time to) {
    session_infer(self);
    return (each->hosting.from <= to || from < self->host_replaced_at) && each->leave.latest > from;
}

bool session_must_be_host(judge *self, const client *each, coproto_time from, coproto_time to) {
    if (each->hosting.named <= from) {
        return true;
    }
    FOR_EACH_CLIENT_SINCE(self, from, other) {
        if (other != each && session_may_be_host(self, other, from, to)) {
            return false;
        }
    }
    return !self->verdict.saw_outsiders;
}

bool session_would_win_election(judge *self, const client *candidate) {
    FOR_EACH_CLIENT_SINCE(self, self->now, other) {
        if (other->id < candidate->id && session_surely_active(self, other, self->now, self->now)) {
            return false;
        }
    }
    return true;
}

void session_replace_host(judge *self, client *host, coproto_time moment) {
    FOR_EACH_CLIENT_SINCE(self, moment, former) {
        former->hosting.named = NEVER;
    }
    host->hosting.named = self->host_replaced_at = moment;
    self->changed_since = 0;
}

bool session_may_seem_full(const judge *self, const client *asker) {
    uint32_t capacity = self->settings.limits.max_players;
    uint64_t taken = 0;
    FOR_EACH_CLIENT_SINCE(self, asker->activation.first_try, other) {
        taken += other != asker && other->activation.tries > 0 ? 1 + other->activation.second_hellos : 0;
    }
    return taken >= (capacity != 0 ? capacity : self->capacity_seen);
}

void session_note_gone(judge *self, client *leaver) {
    if (leaver->leave.latest > self->now) {
        session_set_leave(self, leaver, (time_span){leaver->leave.earliest, self->now});
    }
}

void session_set_leave(judge *self, client *leaver, time_span leave) {
    client **order = self->by_leave.items;
    size_t rank = self->by_leave.count - 1;
    while (order[rank] != leaver) {
        rank--;
    }
    for (; rank > 0 && order[rank - 1]->leave.latest > leave.latest; rank--) {
        order[rank] = order[rank - 1];
    }
    for (; rank + 1 < self->by_leave.count && order[rank + 1]->leave.latest < leave.latest; rank++) {
        order[rank] = order[rank + 1];
    }
    order[rank] = leaver;
    leaver->leave = leave;
    note_session_changed(self, leaver);
}

void session_may_have_left(judge *self, client *leaver, coproto_time since) {
    session_set_leave(self, leaver,
                      (time_span){earlier(leaver->leave.earliest, since), leaver->leave.latest});
}

int64_t judge_host(judge *self) {
    FOR_EACH_CLIENT(self, each) {
        if (session_surely_active(self, each, self->now, self->now) &&
            session_must_be_host(self, each, self->now, self->now)) {
            return each->connection;
        }
    }
    return -1;
}
