/* The `npcAuthority` that each client is owed, because what it was last told of an area is out of date. */
#include "judge_areas.h"

#include "judge/findings.h"
#include "judge/session.h"

static const symptom_set MISSING = SYMPTOM_NO_NOTICE | SYMPTOM_BY_DELAY | SYMPTOM_BY_SENDERS_SCOPE;

typedef struct {
    breach broken;
    client *about;
    coproto_time since;
} debt;

/* The client that had the id when it was named, or NULL. */
static client *holder_of(const judge *self, uint32_t id, coproto_time named) {
    for (size_t i = self->clients.count; id != 0 && i-- > 0;) {
        client *each = self->clients.items[i];
        if (each->id == id && each->opened <= named) {
            return each;
        }
    }
    return NULL;
}

/* How the owner's time in the area has ended, if it surely has. */
static stay departure_of(judge *self, const area *about, const client *owner) {
    bool seems_there = owner != NULL && owner->closed == NEVER && area_last_named(self, owner) == about->key;
    return owner == NULL || seems_there ? (stay){.is_in = MAYBE} : area_stay(self, about->key, owner);
}

/* A client that already knows the current owner and epoch need not be told them again on entering. */
static debt owed_to_resident(judge *self, area *about, client *resident) {
    const view *seen = area_view(about, resident);
    const term *newer = area_term_from(about, seen->epoch + 1);
    client *owner = holder_of(self, seen->owner, seen->told);
    stay left = departure_of(self, about, owner);
    if (seen->is_lost || (seen->owner != 0 && newer == NULL && left.is_in != NO)) {
        return (debt){0};
    }
    stay own = area_stay(self, about->key, resident);
    bool may_have_missed = seen->epoch != 0 ? !view_is_whole(seen, resident) && own.since.latest < seen->told
                                            : own.since.latest < self->settings.window->from;
    if (own.is_in != YES || may_have_missed) {
        return (debt){0};
    }
    coproto_time since = later(own.since.latest, seen->told);
    if (seen->owner == 0 || own.since.earliest > (newer != NULL ? newer->made.latest : NEVER)) {
        return (debt){BREACH(MISSING, "entered an area, and was not told its owner and epoch", COPROTO_AUT_3,
                             COPROTO_AUT_2, COPROTO_AUT_1),
                      resident, since};
    }
    if (!view_is_whole(seen, resident)) {
        return (debt){0};
    }
    return newer != NULL ? (debt){BREACH(MISSING, "was not told of a new epoch of its area", COPROTO_AUT_2,
                                         COPROTO_AUT_3),
                                  resident, later(since, newer->made.latest)}
                         : (debt){BREACH(MISSING, "was not told who owns its area, now that @ has left it",
                                         COPROTO_AUT_2, COPROTO_AUT_1),
                                  owner, later(since, left.since.latest)};
}

/* `left` is that of the latest term's owner. */
static debt owed_to_bystander(judge *self, area *about, client *bystander, stay left) {
    const term *latest = area_latest(about);
    const view *seen = area_view(about, bystander);
    bool may_be_old =
        latest->follows_at == 0 && (self->settings.window->from != 0 || self->verdict.saw_outsiders);
    if (seen->is_lost || later(bystander->behind.latest, bystander->last_gap) > latest->follows_at) {
        return (debt){0};
    }
    if (seen->epoch < latest->epoch && !may_be_old &&
        session_surely_active(self, bystander, latest->made.earliest, self->now)) {
        return (debt){BREACH(MISSING, "was not told of a new epoch of another area", COPROTO_AUT_7),
                      bystander, latest->made.latest};
    }
    if (left.is_in == NO && session_surely_active(self, bystander, left.since.earliest, self->now)) {
        return (debt){BREACH(MISSING, "was not told that @ has left the area that it owned", COPROTO_AUT_7),
                      holder_of(self, latest->owner, latest->made.latest),
                      later(left.since.latest, latest->made.latest)};
    }
    return (debt){0};
}

static coproto_time review_debt(judge *self, area *about, client *creditor, debt owed, bool collects,
                                bool end) {
    if (!is_breach(owed.broken)) {
        return 0;
    }
    coproto_time due = owed.since + self->settings.deadline;
    occasion seen = {
        .at = creditor, .about = owed.about, .expected = "npcAuthority", .when = {owed.since, due}};
    bool is_due = owed.since <= self->overdue_before;
    if (collects && (is_due || end)) {
        excuse_silence(self, creditor);
        report_if_due(self, owed.broken, &seen, is_due);
        area_view(about, creditor)->is_lost = true;
    }
    return !collects && is_worth_awaiting(self, owed.broken, &seen) ? due : 0;
}

/* Returns false once nothing more can be owed of it to the clients elsewhere. */
static bool review_area(judge *self, area *about, bool collects, bool end, coproto_time *due) {
    const term *latest = area_latest(about);
    if (latest == NULL || about->is_vague) {
        return false;
    }
    const client *owner = latest->is_released ? NULL : holder_of(self, latest->owner, latest->made.latest);
    stay left = departure_of(self, about, owner);
    bool is_recent = latest->made.latest > self->overdue_before;
    FOR_EACH_CLIENT_SINCE(self, self->now, each) {
        bool is_behind = left.is_in == NO || area_view(about, each)->epoch < latest->epoch;
        if (is_behind && area_last_named(self, each) != about->key) {
            *due = later(*due, review_debt(self, about, each, owed_to_bystander(self, about, each, left),
                                           collects, end));
        }
    }
    return is_recent || (owner != NULL && (left.is_in != NO || left.since.latest > self->overdue_before));
}

coproto_time notices_review(judge_part *part, bool collects, bool end) {
    judge *self = part->whole;
    atlas *known = part->state;
    coproto_time due = 0;
    FOR_EACH_CLIENT_SINCE(self, self->now, each) {
        area *home = area_find(known, area_last_named(self, each));
        if (home != NULL && !home->is_vague && each->closed == NEVER) {
            note_exercised(self, rule_if(area_view(home, each)->owner != 0, COPROTO_AUT_3));
            due =
                later(due, review_debt(self, home, each, owed_to_resident(self, home, each), collects, end));
        }
    }
    size_t kept = 0;
    for (size_t i = 0; i < known->live.count; i++) {
        area *each = known->live.items[i];
        each->is_live = review_area(self, each, collects, end, &due) || !collects;
        known->live.items[kept] = each;
        kept += each->is_live;
    }
    known->live.count = kept;
    return due;
}
