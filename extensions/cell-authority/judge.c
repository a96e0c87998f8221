/* cell-authority in the judge: its hooks, and who may send a snapshot. */
#include "judge_areas.h"

#include "judge/backlog.h"
#include "judge/catch_up.h"
#include "judge/delivery.h"
#include "judge/findings.h"
#include "judge/interest.h"

typedef struct {
    uint64_t last_key; /* of its last transform */
    size_t unjudged;   /* from here on, its snapshots may still be owed a notice of their epoch */
} resident;

static void begin(judge_part *part) {
    ((atlas *)part->state)->notice = coproto_type_find("npcAuthority");
}

static double member_of(const sent_line *snapshot, const char *name) {
    return snapshot->members.value[coproto_member_of(COPROTO_NPC_STATE, name)];
}

static uint64_t key_of(const sent_line *snapshot) {
    return area_key(member_of(snapshot, "authorityCellId"), member_of(snapshot, "authorityWorldspaceId"));
}

static bool names_an_area(const sent_line *snapshot) {
    coproto_member worldspace = coproto_member_of(COPROTO_NPC_STATE, "authorityWorldspaceId");
    bool is_zero =
        coproto_record_has(&snapshot->members, worldspace) && snapshot->members.value[worldspace] == 0;
    return !snapshot->is_unknown && !is_zero &&
           !coproto_record_is(&snapshot->members, worldspace, COPROTO_IS_FLAWED) &&
           !coproto_record_is(&snapshot->members, coproto_member_of(COPROTO_NPC_STATE, "authorityCellId"),
                              COPROTO_IS_FLAWED);
}

/* Why the snapshot is surely to be rejected, or NULL. */
static const char *ground_against(judge *self, const area *named, const client *sender,
                                  const sent_line *snapshot) {
    double epoch = member_of(snapshot, "authorityEpoch");
    const term *same = named != NULL ? area_term_from(named, epoch) : NULL;
    const term *newer = named != NULL ? area_term_from(named, epoch + 1) : NULL;
    time_span sending = {snapshot->sent, snapshot->sent};
    if (area_holds(self, key_of(snapshot), sender, sending, snapshot->sent) == NO) {
        return "got a snapshot of @ for an area that it is not in";
    }
    if (named != NULL && named->is_vague) {
        return NULL;
    }
    if (same != NULL && same->epoch == epoch && sender->id != 0 && same->owner != sender->id) {
        return "got a snapshot of @ for an area that it does not own";
    }
    return newer != NULL && newer->made.latest < snapshot->sent
               ? "got a snapshot of @ with an epoch that was over"
               : NULL;
}

/* An owner loses an area only by its own doing, so what it was last told holds for as long as it stays. */
static void take_snapshot(judge_part *part, client *sender, sent_line *snapshot) {
    judge *self = part->whole;
    snapshot->refused = (refusal){MAYBE, COPROTO_AUT_4, NULL};
    if (snapshot->members.fate == COPROTO_MUST_REJECT || !names_an_area(snapshot)) {
        return;
    }
    area *named = area_find(part->state, key_of(snapshot));
    const view *seen = named != NULL && !named->is_vague ? area_view(named, sender) : &(view){0};
    snapshot->refused.fault = ground_against(self, named, sender, snapshot);
    bool is_told = seen->epoch == member_of(snapshot, "authorityEpoch");
    if (snapshot->refused.fault != NULL) {
        snapshot->refused.is_due = YES;
        note_exercised(self, COPROTO_AUT_4);
    } else if (is_told && view_is_whole(seen, sender) && seen->owner == sender->id &&
               area_holds(self, key_of(snapshot), sender, (time_span){made_since(self, sender), self->now},
                          0) == YES) {
        snapshot->refused.is_due = NO;
    }
    if (self->settings.real_traffic && is_told && seen->owner != sender->id) {
        report_sender(self, sender, snapshot,
                      BREACH(SYMPTOM_CLIENT_CONDUCT,
                             "sent a snapshot for an area that it was told is another's", COPROTO_CLN_1),
                      "no such packet");
    }
}

static void sent(judge_part *part, client *sender, sent_line *line, const coproto_packet *packet) {
    (void)packet;
    atlas *known = part->state;
    resident *own = part_state_of(part, sender);
    known->lacks_moves |= line->is_unknown;
    if (line->type == COPROTO_NPC_STATE) {
        take_snapshot(part, sender, line);
    } else if (line->type == COPROTO_TRANSFORM && line->members.fate != COPROTO_MUST_REJECT) {
        scope where = interest_scope_of(sender, &line->members);
        uint64_t key = area_key(where.cell, where.worldspace);
        area *entered = area_named(known, key);
        known->lacks_moves |= where.kind != SCOPE_KNOWN;
        entered->entries += key != own->last_key || where.vague;
        entered->is_vague |= where.has_worldspace && where.worldspace == 0;
        own->last_key = key;
    }
}

static bool received(judge_part *part, client *recipient, const coproto_packet *packet) {
    bool is_notice = packet->type == ((atlas *)part->state)->notice;
    if (is_notice) {
        notice_received(part, recipient, packet);
    }
    return is_notice;
}

static void copied(judge_part *part, const delivery *route, bool is_catch_up) {
    judge *self = part->whole;
    sent_line *snapshot = route->sent;
    if (snapshot->type != COPROTO_NPC_STATE || snapshot->members.fate == COPROTO_MUST_REJECT ||
        !names_an_area(snapshot)) {
        return;
    }
    const area *named = area_find(part->state, key_of(snapshot));
    const char *ground =
        snapshot->refused.is_due == MAYBE ? ground_against(self, named, route->sender, snapshot) : NULL;
    if (ground != NULL) {
        snapshot->refused = (refusal){YES, COPROTO_AUT_4, ground};
    }
    const term *newer = named != NULL && !named->is_vague
                            ? area_term_from(named, member_of(snapshot, "authorityEpoch") + 1)
                            : NULL;
    coproto_time invited =
        is_catch_up ? catch_up_invited_at(self, route->recipient, COPROTO_NPC_STATE, 0) : NEVER;
    report(self,
           BREACH(SYMPTOM_OUT_OF_ORDER | SYMPTOM_BY_DELAY,
                  "got a snapshot of @ from an earlier epoch, as catch-up",
                  rule_if(newer != NULL && invited != NEVER && newer->made.latest < invited &&
                              snapshot->flushed < invited,
                          COPROTO_AUT_8)),
           &(occasion){.at = route->recipient, .about = route->sender, .cause = snapshot});
}

/* A snapshot that was forwarded at an epoch of which nobody has heard claims that its sender will. */
static breach unheard_epoch(judge_part *part, const client *sender, const sent_line *snapshot) {
    judge *self = part->whole;
    if (!snapshot->witnessed || snapshot->refused.is_due != MAYBE ||
        snapshot->members.fate == COPROTO_MUST_REJECT || !names_an_area(snapshot) ||
        !was_not_seen_to_leave(sender, snapshot->sent + self->settings.deadline)) {
        return NO_BREACH;
    }
    const area *named = area_find(part->state, key_of(snapshot));
    bool is_unheard = named != NULL && !named->is_vague && named->terms.count > 0 &&
                      area_term_from(named, member_of(snapshot, "authorityEpoch")) == NULL;
    return BREACH(SYMPTOM_NO_NOTICE | SYMPTOM_BY_DELAY,
                  "had a snapshot forwarded at an epoch that its area did not have",
                  rule_if(is_unheard, COPROTO_AUT_4), rule_if(is_unheard, COPROTO_AUT_2));
}

static coproto_time review_snapshots(judge_part *part, client *sender, bool collects, bool end) {
    judge *self = part->whole;
    resident *own = part_state_of(part, sender);
    const stream *lines = &sender->streams[COPROTO_NPC_STATE];
    own->unjudged = own->unjudged > lines->first ? own->unjudged : lines->first;
    for (size_t position = own->unjudged; position < stream_end(lines); position++) {
        const sent_line *snapshot = stream_at(lines, position);
        bool is_due = snapshot->sent <= self->overdue_before;
        if (collects && !is_due && !end) {
            break;
        }
        breach broken = unheard_epoch(part, sender, snapshot);
        occasion seen = {
            .at = sender, .cause = snapshot, .expected = "a rejection, or npcAuthority with that epoch"};
        if (collects) {
            report_if_due(self, broken, &seen, is_due);
            own->unjudged++;
        } else if (is_worth_awaiting(self, broken, &seen)) {
            return snapshot->sent + self->settings.deadline;
        }
    }
    return 0;
}

static coproto_time review(judge_part *part, bool collects, bool end) {
    coproto_time due = notices_review(part, collects, end);
    FOR_EACH_CLIENT(part->whole, each) {
        due = later(due, review_snapshots(part, each, collects, end));
    }
    return due;
}

static coproto_time next_due(judge_part *part) {
    return review(part, false, false);
}

static void collect(judge_part *part, bool end) {
    review(part, true, end);
}

static void free_state(void *state) {
    atlas_free(state);
}

const judge_hooks cell_authority_judge = {.state_size = sizeof(atlas),
                                          .client_size = sizeof(resident),
                                          .hidden_rule = COPROTO_AUT_6,
                                          .shows_as = SYMPTOM_BY_HOST,
                                          .begin = begin,
                                          .sent = sent,
                                          .received = received,
                                          .copied = copied,
                                          .next_due = next_due,
                                          .collect = collect,
                                          .free_state = free_state};
