/* Whether what an `npcAuthority` says can be true. */
#include "judge_areas.h"

#include "judge/backlog.h"
#include "judge/clients.h"
#include "judge/deferred.h"
#include "judge/outsiders.h"

enum { MOST_TERMS = 256, THOUSANDS = 1000 };

static const symptom_set WRONG_OWNER = SYMPTOM_WRONG_HOST | SYMPTOM_BY_SENDERS_SCOPE;

typedef struct {
    judge *self;
    atlas *known;
    client *recipient;
    area *about;
    uint32_t owner;
    double epoch;
    time_span made;
} notice;

static void report_notice(const notice *told, breach broken, client *about) {
    bool is_spoofed = told->self->spoofed_until[told->known->notice] > told->self->now;
    breach_suspect_first(&broken, rule_if(is_spoofed && is_breach(broken), COPROTO_SES_7));
    report(told->self, broken, &(occasion){.at = told->recipient, .about = about});
}

/* The relay may have closed the witness, which has yet to see that. */
static void report_unless_closed(const notice *told, breach broken, client *witness) {
    deferred_report(told->self, (session_claim){.kind = CLAIM_WAS_CLOSED, .recipient = witness}, broken,
                    &(occasion){.at = told->recipient, .about = witness});
}

static bool may_have_forgotten(const notice *told) {
    const term *latest = area_latest(told->about);
    const client *owner = client_with_id(told->self, latest->owner);
    bool may_know_thousands = !told->self->settings.fresh_relay || told->known->has_forgotten ||
                              told->known->areas.count > THOUSANDS;
    stay owners = owner != NULL ? area_stay(told->self, told->about->key, owner) : (stay){.is_in = NO};
    bool has_stayed =
        owners.is_in == YES && owners.since.latest <= later(latest->made.latest, told->self->overdue_before);
    return may_know_thousands && !has_stayed;
}

/* What is wrong with the epoch, given those that the relay has named before. */
static breach epoch_breach(const notice *told, const view *before) {
    const term *same = area_term_from(told->about, told->epoch);
    const term *newer = area_term_from(told->about, told->epoch + 1);
    if (same != NULL && same->epoch == told->epoch && same->owner != told->owner) {
        return told->owner == 0
                   ? BREACH(WRONG_OWNER, "was told that an area went to nobody, with no new epoch",
                            COPROTO_AUT_7)
                   : BREACH(WRONG_OWNER, "was told that @ owns an area, at an epoch that was another's",
                            COPROTO_AUT_2, COPROTO_AUT_3, COPROTO_AUT_1);
    }
    bool is_stale =
        told->epoch < before->epoch || (newer != NULL && newer->made.latest < told->made.earliest);
    return BREACH(WRONG_OWNER | symptom_if(told->epoch >= before->epoch, SYMPTOM_BY_DELAY),
                  "was told an epoch below one that the area already had", rule_if(is_stale, COPROTO_AUT_2),
                  rule_if(is_stale, COPROTO_AUT_3));
}

static bool owner_may_be_there(const notice *told) {
    bool may_be = told->owner == 0;
    FOR_EACH_CLIENT_SINCE(told->self, told->made.earliest, each) {
        may_be = may_be || ((each->id == told->owner || each->id == 0) &&
                            area_holds(told->self, told->about->key, each, told->made, 0) != NO);
    }
    return may_be;
}

/* A client in the area that had not heard of this epoch shows that it began within that one's time. */
static void check_election(const notice *told) {
    judge *self = told->self;
    FOR_EACH_CLIENT_SINCE(self, self->now, witness) {
        const view *seen = area_view(told->about, witness);
        if (!view_is_whole(seen, witness) || seen->epoch >= told->epoch ||
            area_holds(self, told->about->key, witness, (time_span){made_since(self, witness), self->now},
                       0) != YES) {
            continue;
        }
        if (seen->owner == witness->id) {
            report_unless_closed(
                told,
                told->owner == witness->id
                    ? BREACH(WRONG_OWNER, "was told of a new epoch, though @ stayed and owns the area",
                             COPROTO_AUT_7)
                    : BREACH(WRONG_OWNER, "was told that @ has lost an area in which it stayed",
                             COPROTO_AUT_1),
                witness);
            return;
        }
        if (seen->owner != told->owner && (told->owner == 0 || witness->id < told->owner)) {
            report_unless_closed(
                told,
                BREACH(WRONG_OWNER,
                       told->owner == 0
                           ? "was told that nobody owns an area, though @ is in it"
                           : "was told of a new owner, though @ is in the area and has a lower id",
                       COPROTO_AUT_1),
                witness);
            return;
        }
    }
}

static void check_step(const notice *told, const view *before) {
    judge *self = told->self;
    bool is_first_ever = self->settings.fresh_relay && self->settings.window->from == 0 &&
                         !told->known->lacks_moves && !told->known->has_forgotten &&
                         told->about->entries == 1 && told->about->terms.count == 0 &&
                         told->owner == told->recipient->id && told->recipient->behind.latest == 0;
    bool is_next = view_is_whole(before, told->recipient) && told->epoch > before->epoch;
    if (is_first_ever || is_next) {
        note_exercised(self, COPROTO_AUT_7);
        report_notice(told,
                      BREACH(WRONG_OWNER,
                             is_next ? "was told of an epoch that is not the next"
                                     : "was told of a first epoch that is not 1",
                             rule_if(told->epoch != before->epoch + 1, COPROTO_AUT_7)),
                      NULL);
    }
}

static void add_term(const notice *told) {
    area *about = told->about;
    term *next = area_term_from(about, told->epoch);
    if (next != NULL && next->epoch == told->epoch) {
        next->is_released |= told->owner == 0;
        return;
    }
    size_t index = next != NULL ? (size_t)(next - about->terms.items) : about->terms.count;
    term made = {told->epoch, told->owner, .made = told->made,
                 .follows_at = index > 0 ? about->terms.items[index - 1].made.latest : 0};
    LIST_ADD(about->terms, made);
    for (size_t i = about->terms.count - 1; i > index; i--) {
        about->terms.items[i] = about->terms.items[i - 1];
    }
    about->terms.items[index] = made;
    LIST_DROP(about->terms, about->terms.count > MOST_TERMS ? MOST_TERMS / 2 : 0);
    area_make_live(told->known, about);
}

static void judge_notice(const notice *told) {
    judge *self = told->self;
    area *about = told->about;
    breach wrong_epoch = epoch_breach(told, area_view(about, told->recipient));
    if (breaks_must(wrong_epoch) && may_have_forgotten(told)) {
        self->verdict.unjudged.packets[NOT_JUDGED_FORGOTTEN]++;
        about->terms.count = about->views.count = 0;
        wrong_epoch = NO_BREACH;
    }
    client *named = client_with_id(self, told->owner);
    if (!owner_may_be_there(told)) {
        symptom_set readings =
            SYMPTOM_BY_DELAY | symptom_if(outsider_may_have_id(self, told->owner), SYMPTOM_BY_OUTSIDER);
        report_notice(told,
                      BREACH(WRONG_OWNER | readings, "was told that @ owns an area that it is not in",
                             COPROTO_AUT_1, COPROTO_AUT_3, COPROTO_AUT_2),
                      named);
    } else if (is_breach(wrong_epoch)) {
        report_notice(told, wrong_epoch, named);
    }
    if (area_term_from(about, told->epoch) == NULL) {
        note_exercised(self, COPROTO_AUT_1);
        note_exercised(self, COPROTO_AUT_2);
        check_election(told);
    }
    check_step(told, area_view(about, told->recipient));
    add_term(told);
    view *own = area_view(about, told->recipient);
    *own = (view){own->holder, told->owner, told->epoch, self->now, false};
}

void notice_received(judge_part *part, client *recipient, const coproto_packet *packet) {
    judge *self = part->whole;
    /* The validator reports that. */
    if (packet->members.fate == COPROTO_MUST_REJECT) {
        return;
    }
    uint64_t key = area_key(coproto_value_of(packet, "authorityCellId"),
                            coproto_value_of(packet, "authorityWorldspaceId"));
    notice told = {self,
                   part->state,
                   recipient,
                   area_named(part->state, key),
                   (uint32_t)coproto_value_of(packet, "authorityPlayerId"),
                   coproto_value_of(packet, "authorityEpoch"),
                   {made_since(self, recipient), self->now}};
    if (told.about->is_vague || coproto_record_has_flaw(&packet->members)) {
        self->verdict.unjudged.packets[NOT_JUDGED_AMBIGUOUS_LINE]++;
    } else {
        judge_notice(&told);
    }
}
