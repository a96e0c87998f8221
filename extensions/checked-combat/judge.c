/* checked-combat in the judge: whether a hit fits its action. */
#include "judge/acceptance.h"
#include "judge/findings.h"
#include "judge/interest.h"
#include "judge/lines.h"
#include "judge/measures.h"
#include "judge/parts.h"
#include "judge/session.h"

#include <cjson/cJSON.h>
#include <stdlib.h>
#include <string.h>

#define ACTION_LIFE (2 * COPROTO_SECOND)
#define PLACE_LIFE (5 * COPROTO_SECOND)
/* Lines can bunch up on their way, so a relay may see in one second what was sent in this long. */
#define CROWDED_SECOND (1150 * COPROTO_MILLISECOND)

enum { MELEE = 1, UNARMED, RANGED, RANGED_HITS = 16, SURE_RATE = 30, MOST_RATE = 60 };

/* What the `rightHand` slot holds, beside a FormID. An empty one is 0. */
enum { HAND_UNKNOWN = -1, HAND_UNLISTED = -2 };

typedef struct {
    double sequence;
    int type;
    size_t position; /* of its line */
    certainty counts;
    double hand; /* just before its line took effect */
    unsigned hits_sent, hits_forwarded;
} action;

/* What the sender's earlier lines say of one hit. */
typedef struct {
    size_t position;
    double attack, hand;
    unsigned earlier_hits; /* for that action */
    bool is_past_rate;
} hit;

typedef struct {
    LIST(action) actions;
    LIST(hit) hits;
    double surely_highest, maybe_highest; /* of its actions' sequences */
    bool has_hand;
    double hand;
    coproto_time unknown_until; /* when it may last have reported an action that is not known */
} fighter;

static const cJSON *member(const cJSON *object, const char *name) {
    return cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, name) : NULL;
}

static double hand_of(const fighter *own) {
    return own->has_hand ? own->hand : HAND_UNLISTED;
}

static double hand_in(const cJSON *items) {
    const cJSON *item = NULL;
    cJSON_ArrayForEach(item, items) {
        if (strcmp(member(item, "slot")->valuestring, "rightHand") == 0) {
            const char *form_id = cJSON_GetStringValue(member(item, "formId"));
            double value = form_id != NULL ? (double)strtoul(form_id, NULL, 16) : 0;
            /* The table asks for "", and no rule says that zero is the same. */
            return value == 0 && (form_id == NULL || *form_id != '\0') ? HAND_UNLISTED : value;
        }
    }
    return HAND_UNLISTED;
}

static void lose_track(fighter *own, const sent_line *line) {
    own->has_hand = true;
    own->hand = HAND_UNKNOWN;
    own->maybe_highest = HUGE_VAL;
    own->unknown_until = later(own->unknown_until, line->done);
}

static void take_state(judge *self, client *sender, fighter *own, const sent_line *line,
                       const coproto_packet *packet) {
    bool is_sure = line_must_be_taken(line) && session_sent_while_active(self, sender, line);
    const cJSON *each = NULL;
    if (coproto_record_has(&line->members, coproto_member_of(line->type, "actionEvents"))) {
        cJSON_ArrayForEach(each, member(packet->json, "actionEvents")) {
            double sequence = member(each, "sequence")->valuedouble;
            certainty rises = sequence <= own->surely_highest ? NO
                              : sequence > own->maybe_highest ? YES
                                                              : MAYBE;
            if (rises != NO) {
                LIST_ADD(own->actions, (action){sequence, (int)member(each, "type")->valuedouble,
                                                stream_end(&sender->streams[line->type]) - 1,
                                                both(rises, is_sure ? YES : MAYBE), hand_of(own), 0, 0});
            }
            own->maybe_highest = fmax(own->maybe_highest, sequence);
            own->surely_highest = is_sure ? fmax(own->surely_highest, sequence) : own->surely_highest;
        }
    }
    if (coproto_record_has(&line->members, coproto_member_of(line->type, "equippedItems"))) {
        double hand = hand_in(member(packet->json, "equippedItems"));
        own->hand = is_sure || hand == hand_of(own) ? hand : HAND_UNKNOWN;
        own->has_hand = true;
    }
}

static const sent_line *line_at(const client *sender, coproto_type type, size_t position) {
    const stream *lines = &sender->streams[type];
    return position >= lines->first ? stream_at(lines, position) : NULL;
}

/* A relay may take a slot that is not listed for an empty one. */
static certainty is_armed_for(int type, double hand, const coproto_record *members) {
    double weapon = members->value[COPROTO_WEAPON_FORM_ID];
    if (coproto_record_is(members, COPROTO_WEAPON_FORM_ID, COPROTO_IS_FLAWED)) {
        return MAYBE;
    }
    if ((type == UNARMED) != (weapon == 0)) {
        return NO;
    }
    return hand == HAND_UNKNOWN || (hand == HAND_UNLISTED && type == UNARMED) ? MAYBE
                                                                              : surely(hand == weapon);
}

/* A rule's answer, over all that may have been the case. */
typedef struct {
    bool has_any;
    certainty holds;
} tally;

static void count_in(tally *so_far, certainty holds) {
    *so_far = (tally){true, so_far->has_any ? one_of(so_far->holds, holds) : holds};
}

static certainty is_fresh(const scope_walk *walk, const scope *where, time_span handled) {
    if (walk->move == NULL) {
        return where->kind == SCOPE_NONE ? NO : MAYBE;
    }
    return opposite(lasts_at_least(time_between(handling_of(walk->move), handled, CLOCK_SLACK), PLACE_LIFE));
}

static bool has_point(const scope_walk *walk, const scope *where) {
    return where->kind == SCOPE_KNOWN &&
           !coproto_record_is(&walk->move->members, COPROTO_Z, COPROTO_IS_FLAWED);
}

/* The sender's place is that of its last line before the hit. */
static void weigh_places(judge *self, const client *sender, const client *target, const sent_line *line,
                         double range, tally *fresh, tally *near) {
    time_span handled = handling_of(line);
    scope_walk own = walk_scopes(sender, (time_span){line->sent, line->sent}, line->sent);
    for (scope here; (!near->has_any || fresh->holds != MAYBE || near->holds != MAYBE) &&
                     next_scope(self, &own, &here);) {
        /* Until the hit is handled, the target may yet move anywhere. */
        if (handled.latest > self->now) {
            count_in(fresh, is_fresh(&own, &here, handled));
            count_in(near, MAYBE);
        }
        scope_walk other = walk_scopes(target, handled, 0);
        for (scope there; next_scope(self, &other, &there);) {
            count_in(fresh, both(is_fresh(&own, &here, handled), is_fresh(&other, &there, handled)));
            count_in(near,
                     has_point(&own, &here) && has_point(&other, &there)
                         ? within_range(range, point_of(&own.move->members), point_of(&other.move->members))
                         : MAYBE);
        }
    }
}

/* Keeps the first rule that surely refuses, and otherwise whether any may. */
static void require(refusal *so_far, certainty holds, coproto_rule rule, const char *fault) {
    if (opposite(holds) > so_far->is_due) {
        *so_far = (refusal){opposite(holds), rule, fault};
    }
}

static void weigh_action(judge *self, const client *sender, const sent_line *line, const hit *made,
                         const action *attack, refusal *found) {
    unsigned most = attack->type == RANGED ? RANGED_HITS : 1;
    certainty is_armed = is_armed_for(attack->type, made->hand, &line->members);
    /* A relay may hold the weapon of the action's moment against the hit too. */
    require(found, is_armed == YES && attack->hand != made->hand ? MAYBE : is_armed, COPROTO_HIT_2,
            "got a hit of @ whose weapon is not the one in its hand, or does not go with its action");
    require(found,
            attack->hits_forwarded - line->witnessed >= most ? NO
            : made->earlier_hits < most                      ? YES
                                                             : MAYBE,
            COPROTO_HIT_3, "got more hits of @ than one action allows");
    double range = attack->type == MELEE     ? 384
                   : attack->type == UNARMED ? 256
                                             : coproto_interest_radius(&self->settings.limits);
    tally fresh = {.holds = MAYBE};
    tally near = {.holds = MAYBE};
    FOR_EACH_CLIENT_SINCE(self, line->sent, target) {
        if (target != sender && target->opened <= line->done && line_is_aimed_at(line, target)) {
            weigh_places(self, sender, target, line, range, &fresh, &near);
        }
    }
    require(found, fresh.holds, COPROTO_HIT_4,
            "got a hit of @, though one of the two had no transform in the last 5 s");
    require(found, near.holds, COPROTO_HIT_3, "got a hit of @ from beyond the range of its action");
}

/* NULL if there is none, or if there is no telling which of several counts; `*exists` says which. */
static action *action_of(judge *self, const client *sender, fighter *own, const sent_line *line,
                         double sequence, certainty *exists) {
    coproto_type state = coproto_type_find("playerState");
    action *found = NULL;
    bool is_sole = line->sent > own->unknown_until + ACTION_LIFE + CLOCK_SLACK || own->unknown_until == 0;
    *exists = is_sole && self->verdict.clock_jumps == 0 ? NO : MAYBE;
    for (size_t i = 0; i < own->actions.count; i++) {
        action *each = &own->actions.items[i];
        const sent_line *report = each->sequence == sequence ? line_at(sender, state, each->position) : NULL;
        if (report != NULL && report->sent < line->sent) {
            time_span age = time_between(handling_of(report), handling_of(line), CLOCK_SLACK);
            *exists = either(*exists, both(each->counts, opposite(lasts_at_least(age, ACTION_LIFE))));
            is_sole &= found == NULL;
            found = each;
        }
    }
    return is_sole ? found : NULL;
}

static void review_hit(judge *self, client *sender, fighter *own, const hit *made) {
    sent_line *line = (sent_line *)line_at(sender, COPROTO_COMBAT_HIT, made->position);
    if (line == NULL) {
        return;
    }
    certainty exists = NO;
    const action *attack = action_of(self, sender, own, line, made->attack, &exists);
    refusal found = {.rule = COPROTO_HIT_1};
    require(&found, exists, COPROTO_HIT_1, "got a hit of @ that names no action of the last 2 s");
    require(&found, attack != NULL && !made->is_past_rate && self->verdict.clock_jumps == 0 ? YES : MAYBE,
            COPROTO_HIT_1, NULL);
    if (attack != NULL) {
        weigh_action(self, sender, line, made, attack, &found);
    }
    line->refused = found;
    note_exercised(self, rule_if(found.is_due == YES, found.rule));
}

static void take_hit(judge *self, client *sender, fighter *own, sent_line *line) {
    const stream *lines = &sender->streams[COPROTO_COMBAT_HIT];
    size_t crowd = 1;
    while (crowd <= SURE_RATE && crowd < lines->kept.count &&
           lines->kept.items[lines->kept.count - 1 - crowd]->sent > line->sent - CROWDED_SECOND) {
        crowd++;
    }
    hit made = {stream_end(lines) - 1, line->members.value[coproto_member_of(line->type, "attackSequence")],
                hand_of(own), .is_past_rate = crowd > SURE_RATE};
    for (size_t i = 0; i < own->actions.count; i++) {
        action *each = &own->actions.items[i];
        made.earlier_hits = each->sequence == made.attack ? each->hits_sent++ : made.earlier_hits;
    }
    /* One action allows 16 hits. Beyond those, only HIT-5 asks for any rate. */
    if (crowd > RANGED_HITS && line->members.fate == COPROTO_MUST_ACCEPT) {
        line->members.fate = COPROTO_SHOULD_ACCEPT;
        line->members.fate_rule = COPROTO_HIT_5;
    }
    if (line->members.fate != COPROTO_MUST_REJECT) {
        LIST_ADD(own->hits, made);
        review_hit(self, sender, own, &made);
    }
}

static void sent(judge_part *part, client *sender, sent_line *line, const coproto_packet *packet) {
    judge *self = part->whole;
    fighter *own = part_state_of(part, sender);
    bool is_state = line->type == coproto_type_find("playerState");
    /* A cut has only the last line of each type from before its lead-in. */
    if (line->is_unknown || line->sent < self->settings.window->from - WINDOW_LEAD_IN ||
        (is_state && line->members.fate == COPROTO_SHOULD_REJECT)) {
        lose_track(own, line);
    }
    if (is_state && line->members.fate < COPROTO_SHOULD_REJECT && !line->is_unknown) {
        take_state(self, sender, own, line, packet);
    } else if (line->type == COPROTO_COMBAT_HIT) {
        take_hit(self, sender, own, line);
    }
}

static void check_rate(judge *self, const delivery *route) {
    const stream *lines = &route->sender->streams[COPROTO_COMBAT_HIT];
    size_t forwarded = 0;
    for (size_t i = lines->kept.count; i-- > 0 && lines->kept.items[i]->sent >= self->now - COPROTO_SECOND;) {
        forwarded += lines->kept.items[i]->witnessed;
    }
    report(self,
           BREACH(SYMPTOM_OVER_LIMIT, "had more than 60 hits forwarded within a second",
                  rule_if(forwarded > MOST_RATE, COPROTO_HIT_5)),
           &(occasion){.at = route->sender, .expected = "at most 60"});
}

static void copied(judge_part *part, const delivery *route, bool is_catch_up) {
    (void)is_catch_up;
    fighter *own = part_state_of(part, route->sender);
    if (route->sent->type != COPROTO_COMBAT_HIT || route->sent->witnessed_at != part->whole->now) {
        return;
    }
    for (size_t i = own->hits.count; i-- > 0;) {
        const hit *made = &own->hits.items[i];
        for (size_t k = 0; made->position == route->position && k < own->actions.count; k++) {
            own->actions.items[k].hits_forwarded += own->actions.items[k].sequence == made->attack;
        }
        if (made->position == route->position) {
            review_hit(part->whole, route->sender, own, made);
        }
    }
    check_rate(part->whole, route);
}

/* Those that were sent by then, and that the base rules have not judged yet. */
static void review_hits(judge_part *part, client *sender, coproto_time until) {
    fighter *own = part_state_of(part, sender);
    for (size_t i = 0; i < own->hits.count; i++) {
        const hit *made = &own->hits.items[i];
        const sent_line *line = line_at(sender, COPROTO_COMBAT_HIT, made->position);
        if (made->position >= sender->streams[COPROTO_COMBAT_HIT].unjudged && line->sent <= until &&
            !line->witnessed) {
            review_hit(part->whole, sender, own, made);
        }
    }
}

static void settled(judge_part *part) {
    FOR_EACH_CLIENT(part->whole, each) {
        review_hits(part, each, NEVER);
    }
}

/* Hits and actions are forgotten with their lines. */
static void collect(judge_part *part, bool end) {
    coproto_type state = coproto_type_find("playerState");
    FOR_EACH_CLIENT(part->whole, each) {
        fighter *own = part_state_of(part, each);
        review_hits(part, each, end ? NEVER : part->whole->overdue_before);
        size_t old = 0;
        while (old < own->hits.count &&
               own->hits.items[old].position < each->streams[COPROTO_COMBAT_HIT].first) {
            old++;
        }
        LIST_DROP(own->hits, old);
        for (old = 0;
             old < own->actions.count && own->actions.items[old].position < each->streams[state].first;) {
            old++;
        }
        LIST_DROP(own->actions, old);
    }
}

static void free_client(void *state) {
    fighter *own = state;
    free(own->actions.items);
    free(own->hits.items);
}

const judge_hooks checked_combat_judge = {.client_size = sizeof(fighter),
                                          .sent = sent,
                                          .copied = copied,
                                          .settled = settled,
                                          .collect = collect,
                                          .free_client = free_client};
