/* Every excuse covers its own symptom, ends, and hides no breach after its end or on a bystander.
 *
 * Four players stand in one cell, and connection 0 is host. In the steps, H, S and R are the connections of
 * the excuse's holder and of a breach's sender and recipient, and HID, SID and RID are their ids. */
#include "packets.h"

#include "judge/model.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *name;
    excuse_kind kind;
    const char *const *start, *const *end;
    const char *const *covered; /* a breach while it lasts, and only a MUST after its end */
    const char *outcome; /* the SHOULD that stands in, the reason that is counted, or NULL for neither */
    const char *setting;
    bool is_of_host;
    bool has_no_bystander;           /* the clock is every client's */
    symptom_set doubts_for_all;      /* on a bystander, these are found with the MUST in doubt */
    const char *const *covered_late; /* if the steps after the end have to differ */
} excuse_story;

typedef struct {
    const char *name;
    symptom symptom;
    const char *const *steps;
    bool spares_host; /* neither S nor R can be the host */
} breach_story;

// clang-format off
#define LATER "+10000"
#define SIGN_OF_LIFE(who) "+1000", who "< {'type':'pong'}"
#define AMBIGUOUS "H> {'type':'transform','type':'keepAlive'}"
#define NEWCOMER "4 join 5 1"
#define CLOSED "H dropped", "0< " GONE(HID), "2< " GONE(HID), "3< " GONE(HID)
#define HIT_IS_LOST "H> " HIT(3, 9), SIGN_OF_LIFE("2")
#define HIT_ON_HOLDER_IS_LOST "2> " HIT(HID, 9), SIGN_OF_LIFE("H")
#define HIT_LANDS(sequence) "H> " HIT(3, sequence), "2< " HIT_OF(HID, 3, sequence)
#define MOVES(z) "H> " MOVE(AA, z), "0< " MOVED(HID, AA, z), "2< " MOVED(HID, AA, z), "3< " MOVED(HID, AA, z)
#define FLOODS FOR(1, 250, "H> " KEEP_ALIVE)
#define OTHERS_KEEP_ALIVE "0> " KEEP_ALIVE, "2> " KEEP_ALIVE, "3> " KEEP_ALIVE
#define OTHERS_MOVE(z) "0> " MOVE(AA, z), "2< " MOVED(1, AA, z), "3< " MOVED(1, AA, z), \
                       "2> " MOVE(AA, z), "0< " MOVED(3, AA, z), "3< " MOVED(3, AA, z), \
                       "3> " MOVE(AA, z), "0< " MOVED(4, AA, z), "2< " MOVED(4, AA, z)
#define AFTER_TIMERS FOR(11, 13, "+25000", MOVES(@), OTHERS_MOVE(@), "H< " MOVED(1, AA, @), \
                         "H< " MOVED(3, AA, @), "H< " MOVED(4, AA, @))
#define SECOND_HELLO "H> " HELLO

static const excuse_story EXCUSES[] = {
    {"a flood", EXCUSE_FLOOD,
        STEPS(FLOODS), STEPS(LATER, MOVES(8), LATER), STEPS(CLOSED), .outcome = NULL},
    {"a client's own disconnect", EXCUSE_ASKED_TO_LEAVE,
        STEPS("H> " GONE(HID)), STEPS(LATER), STEPS(CLOSED), .outcome = NULL},
    {"a refusal that may still be on its way", EXCUSE_RELAY_FULL,
        STEPS(NEWCOMER, "5 pending 6 1", "5> " HELLO, "settle", "4 close", FOR(0, 3, "@< " GONE(5)), "settle",
              "5> " HELLO),
        STEPS("5< " READY(1), LATER), STEPS("5 dropped"), .doubts_for_all = SYMPTOM_NO_NOTICE},
    {"an oversized line", EXCUSE_OVERSIZED_LINE,
        STEPS("H> <70000*x>"), STEPS(LATER), STEPS(CLOSED), .outcome = NULL},
    {"a rejected line", EXCUSE_REJECTED_LINE,
        STEPS("H> junk"), STEPS(LATER), STEPS(CLOSED), .outcome = NULL},
    {"the operator", EXCUSE_OPERATOR,
        STEPS("H< {'type':'serverWorldState'}"), STEPS("+5100"), STEPS("H> " WORLD(1), FOR(1, 3, "@< " WORLD_OF(1, 1))),
        .setting = "real traffic", .is_of_host = true},

    {"a stall", EXCUSE_STALLED,
        STEPS("H stall"), STEPS("H resume", "+2100"), STEPS(HIT_ON_HOLDER_IS_LOST), "stalled",
        .doubts_for_all = SYMPTOMS_OF_ABSENCE},
    {"a burst", EXCUSE_PAST_RATE,
        STEPS(FOR(1, 130, "H> " KEEP_ALIVE)), STEPS(LATER), STEPS(HIT_IS_LOST), .outcome = "past-rate"},
    {"a gap in what it received", EXCUSE_UNREAD_BYTES,
        STEPS("H receive gap 500", "H< {'type':'pong'}"), STEPS("+1100"), STEPS(HIT_ON_HOLDER_IS_LOST, "+200", "+4000"), "gap",
        .setting = "real traffic"},
    {"a close that a gap may hide", EXCUSE_UNSEEN_CLOSE,
        STEPS("H receive gap 1"), STEPS(SIGN_OF_LIFE("H"), "+100"), STEPS("+30000", OTHERS_KEEP_ALIVE, "+33000"), "gap",
        .setting = "real traffic"},
    {"a silent connection", EXCUSE_CUT_OFF,
        STEPS("2> " HIT(HID, 8), "+5000"), STEPS(SIGN_OF_LIFE("H")), STEPS("2> " HIT(HID, 9)), "cut-off",
        .setting = "real traffic", .covered_late = STEPS(HIT_ON_HOLDER_IS_LOST)},
    {"a line that parsers differ on", EXCUSE_UNKNOWN_LINE,
        STEPS(AMBIGUOUS), STEPS(MOVES(8), HIT_LANDS(8), LATER), STEPS("2< " HIT_OF(HID, 3, 9)), .outcome = "ambiguous-line"},
    {"such a line as the latest transform", EXCUSE_UNKNOWN_LATEST,
        STEPS(AMBIGUOUS, LATER), STEPS(MOVES(8), HIT_LANDS(8), LATER), STEPS("4 pending 5 1", "4> " HELLO, "4< " READY(1), "4< " MOVED(HID, AA, 9)),
        .outcome = "ambiguous-line"},
    {"such a line as the last hit", EXCUSE_UNKNOWN_SEQUENCE,
        STEPS(AMBIGUOUS, MOVES(7), LATER), STEPS(HIT_LANDS(8), LATER), STEPS(HIT_IS_LOST), .outcome = "ambiguous-line"},
    {"a stall of minutes", EXCUSE_LONG_BEHIND,
        STEPS("H stall", FOR(11, 15, "+25000", MOVES(@), OTHERS_MOVE(@)), "+5000"), STEPS("H resume", "+2100"),
        STEPS("H resume", "H< " HIT_OF(3, HID, 9)), "forgotten", .doubts_for_all = SYMPTOMS_OF_ABSENCE},
    {"a cache from before the transcript", EXCUSE_EARLIER_CACHE,
        STEPS("settle"), STEPS("0> " WORLD(1), FOR(1, 3, "@< " WORLD_OF(1, 1)), LATER), STEPS(NEWCOMER, "4< " WORLD_OF(9, 7)),
        "earlier-cache", .setting = "used relay"},
    {"a player outside the capture", EXCUSE_OUTSIDER,
        STEPS("H< " MOVED(9, AA, 8)), STEPS("4 join 9 1", LATER), STEPS("H< " HIT_OF(9, HID, 9)), "outsider",
        .setting = "real traffic"},
    {"a jump of the clock", EXCUSE_CLOCK_JUMP,
        STEPS("jump", "settle"), STEPS(AFTER_TIMERS), STEPS(HIT_IS_LOST), "clock-jump", .has_no_bystander = true},
    {"timers after such a jump", EXCUSE_TIMERS_UNKNOWN,
        STEPS("jump", "settle", LATER), STEPS(AFTER_TIMERS), STEPS(CLOSED), .has_no_bystander = true},

    {"a line that a relay should take", EXCUSE_SHOULD_TAKE_LINE,
        STEPS("H> " KEEP_ALIVE), STEPS(LATER), STEPS(CLOSED), .outcome = "LIM-11"},
    {"a relay that a stall may block", EXCUSE_BLOCKED_RELAY,
        STEPS("H stall", "+2000"), STEPS("H resume", "+2100"), STEPS(HIT_IS_LOST), "FRM-15", .doubts_for_all = SYMPTOMS_OF_ABSENCE},
    {"a second hello, for the scope", EXCUSE_HELLO_SCOPE,
        STEPS(SECOND_HELLO, LATER), STEPS(MOVES(8), HIT_LANDS(8), LATER), STEPS("2> " MOVE(BB, 9), "H< " MOVED(3, BB, 9)),
        .outcome = "SES-12"},
    {"a second hello, for the sequence", EXCUSE_HELLO_SEQUENCE,
        STEPS(HIT_LANDS(7), SECOND_HELLO, LATER), STEPS(MOVES(8), HIT_LANDS(8), LATER), STEPS(HIT_LANDS(6)),
        .outcome = "SES-12"},
    {"a second hello, for the id", EXCUSE_HELLO_ID,
        STEPS(SECOND_HELLO), STEPS(MOVES(8), HIT_LANDS(8), LATER), STEPS("H> " HIT(3, 9), "2< " HIT_OF(9, 3, 9)), "SES-12",
        .doubts_for_all = SYMPTOM_NO_NOTICE},
    {"the host's second hello", EXCUSE_HELLO_OF_HOST,
        STEPS(SECOND_HELLO),
        STEPS("H> " MOVE(AA, 8), FOR(1, 3, "@< " MOVED(1, AA, 8)), HIT_LANDS(8), LATER), STEPS("2< " HOST(2)), "SES-12",
        .is_of_host = true, .doubts_for_all = SYMPTOM_WRONG_HOST | SYMPTOM_NO_NOTICE},
    {"another's second hello, for the host", EXCUSE_HELLO_OF_OTHER,
        STEPS(SECOND_HELLO), STEPS(MOVES(8), HIT_LANDS(8), LATER), STEPS("2< " HOST(HID)), "SES-12",
        .doubts_for_all = SYMPTOM_NO_NOTICE},
    {"a second hello, for a slot", EXCUSE_HELLO_SLOT,
        STEPS(NEWCOMER, "4> " HELLO, "3 close", FOR(0, 2, "@< " GONE(4)), "4< " GONE(4), LATER),
        STEPS("4 close", FOR(0, 2, "@< " GONE(5)), LATER), STEPS("5 pending 6 1", "5> " HELLO, "5 dropped"),
        .outcome = "SES-12"},
};

#define SENDS_HIT(sequence) "S> " HIT(RID, sequence)
#define GETS_HIT(sequence) "R< " HIT_OF(SID, RID, sequence)
#define DAMAGE(amount) "'targetPlayerId':RID,'sequence':50,'damage':" #amount

static const breach_story BREACHES[] = {
    {"a lost hit", SYMPTOM_NO_COPY, STEPS(SENDS_HIT(50), SIGN_OF_LIFE("R")), false},
    {"no word of the next host", SYMPTOM_NO_NOTICE, STEPS("0 close", "R< " GONE(1)), true},
    {"no idle timeout", SYMPTOM_NO_CLOSE, STEPS("+63000"), false},
    {"a close", SYMPTOM_CLOSE, STEPS("R dropped"), false},
    {"a malformed line", SYMPTOM_MALFORMED, STEPS("R< junk"), false},
    {"an invented hit", SYMPTOM_INVENTED, STEPS(GETS_HIT(50)), false},
    {"a changed hit", SYMPTOM_CHANGED, STEPS(SENDS_HIT(50), "R< " HIT_OF_WITH(SID, DAMAGE(11))), false},
    {"negative damage", SYMPTOM_NOT_REJECTED, STEPS("S> " HIT_WITH(DAMAGE(-1)), "R< " HIT_OF_WITH(SID, DAMAGE(-1))), false},
    {"an old sequence", SYMPTOM_BY_SEQUENCE, STEPS(SENDS_HIT(50), GETS_HIT(50), SENDS_HIT(49), GETS_HIT(49)), false},
    {"a hit twice", SYMPTOM_OUT_OF_ORDER, STEPS(SENDS_HIT(50), GETS_HIT(50), GETS_HIT(50)), false},
    {"a far transform", SYMPTOM_WRONG_RECIPIENT, STEPS("S> " MOVE(BB, 50), "R< " MOVED(SID, BB, 50)), false},
    {"a forged id", SYMPTOM_WRONG_ID, STEPS(SENDS_HIT(50), "R< " HIT_OF(RID, RID, 50)), false},
    {"another host", SYMPTOM_WRONG_HOST, STEPS("R< " HOST(SID)), true},
    {"a usurper", SYMPTOM_WRONG_HOST, STEPS("S> " WORLD(50), "R< " WORLD_OF(SID, 50)), true},
};

static const char *const *const OPENING = STEPS(
    "capacity 5", THREE, "3 join 4 1",
    "0> " MOVE(AA, 1), FOR(1, 3, "@< " MOVED(1, AA, 1)),
    "1> " MOVE(AA, 2), "0< " MOVED(2, AA, 2), "2< " MOVED(2, AA, 2), "3< " MOVED(2, AA, 2),
    "2> " MOVE(AA, 3), "0< " MOVED(3, AA, 3), "1< " MOVED(3, AA, 3), "3< " MOVED(3, AA, 3),
    "3> " MOVE(AA, 4), FOR(0, 2, "@< " MOVED(4, AA, 4)),
    "settle");
// clang-format on

typedef struct {
    unsigned holder, sender, recipient;
} roles;

static char *with_roles(const char *step, roles given) {
    const char LETTERS[] = "HSR";
    const unsigned connections[] = {given.holder, given.sender, given.recipient};
    text written = {0};
    for (const char *at = step; *at != '\0'; at++) {
        const char *letter = strchr(LETTERS, *at);
        bool is_id = letter != NULL && strncmp(at + 1, "ID", 2) == 0;
        if (is_id || (letter != NULL && at == step)) {
            text_printf(&written, "%u", connections[letter - LETTERS] + is_id);
            at += is_id ? 2 : 0;
        } else {
            text_add(&written, at, 1);
        }
    }
    return written.bytes;
}

/* The opening, the excuse's start, and the two further parts, each of which may be NULL. */
static judge *tell(const excuse_story *story, roles given, const char *const *second,
                   const char *const *third) {
    const char *const *parts[] = {STEPS(story->setting), OPENING, story->start, second, third};
    LIST(char *) steps = {0};
    given.holder = story->is_of_host ? 0 : 1;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        for (const char *const *step = parts[i]; step != NULL && *step != NULL; step++) {
            LIST_ADD(steps, with_roles(*step, given));
        }
    }
    LIST_ADD(steps, NULL);
    judge *judged = story_judge((const char *const *)steps.items);
    for (size_t i = 0; i < steps.count; i++) {
        free(steps.items[i]);
    }
    free(steps.items);
    return judged;
}

static bool holds_kind(const judge *judged, excuse_kind kind) {
    bool held = judged->outside_excuses.of_kind[kind].count > 0;
    FOR_EACH_CLIENT(judged, each) {
        held |= each->excuses.of_kind[kind].count > 0;
    }
    return held;
}

static void every_kind_has_a_story_that_grants_it(void **state) {
    (void)state;
    assert_int_equal(COUNT_OF(EXCUSES), EXCUSE_KINDS);
    for (excuse_kind kind = 0; kind < EXCUSE_KINDS; kind++) {
        judge *judged = tell(&EXCUSES[kind], (roles){0}, NULL, NULL);
        assert_int_equal(EXCUSES[kind].kind, kind);
        if (!holds_kind(judged, kind)) {
            fail_msg("%s is not granted", EXCUSES[kind].name);
        }
        judge_free(judged);
    }
}

/* Whether the verdict shows it, as a SHOULD with a MUST in doubt or as a count. */
static bool shows_outcome(const judge_verdict *verdict, const char *outcome) {
    if (outcome == NULL) {
        return verdict->findings.count == 0;
    }
    for (not_judged_reason reason = 0; reason < NOT_JUDGED_REASONS; reason++) {
        if (strcmp(outcome, not_judged_id(reason)) == 0) {
            return verdict->findings.count == 0 && verdict->unjudged.packets[reason] > 0;
        }
    }
    const finding *found = finding_list_under(&verdict->findings, coproto_rule_find(outcome));
    return found != NULL && found->in_doubt != COPROTO_RULE_NONE && found->doubtful_place != 0;
}

static void print_findings(const judge *judged) {
    const finding_list *findings = &judge_result(judged)->findings;
    for (size_t i = 0; i < findings->count; i++) {
        print_error("  %s %s\n", coproto_rule_id(findings->items[i].rule), findings->items[i].message);
    }
}

static void each_covers_its_symptom_until_it_ends(void **state) {
    (void)state;
    unsigned wrong = 0;
    for (const excuse_story *story = EXCUSES; story < EXCUSES + COUNT_OF(EXCUSES); story++) {
        judge *during = tell(story, (roles){0}, story->covered, NULL);
        judge *ended = tell(story, (roles){0}, story->end, NULL);
        judge *after = tell(story, (roles){0}, story->end,
                            story->covered_late != NULL ? story->covered_late : story->covered);
        bool covers = !judge_has_failed(during) && shows_outcome(judge_result(during), story->outcome);
        bool ends = judge_result(ended)->findings.count == 0 && judge_has_failed(after);
        if (!covers || !ends) {
            print_error("%s: %s\n", story->name, covers ? "does not end" : "does not cover its symptom");
            print_findings(covers ? ended : during);
            wrong++;
        }
        judge_free(during);
        judge_free(ended);
        judge_free(after);
    }
    assert_int_equal(wrong, 0);
}

static bool is_found(const excuse_story *story, const breach_story *broken, roles given,
                     const char *const *end) {
    bool is_doubtful = end == NULL && (story->doubts_for_all & broken->symptom) != 0;
    judge *judged = tell(story, given, end, broken->steps);
    const finding_list *findings = &judge_result(judged)->findings;
    bool found = false;
    for (size_t i = 0; i < findings->count; i++) {
        const finding *each = &findings->items[i];
        found |= each->connection == given.recipient && (each->symptoms & broken->symptom) != 0 &&
                 (is_doubtful ? each->in_doubt != COPROTO_RULE_NONE
                              : coproto_rule_level(each->rule) == COPROTO_MUST);
    }
    if (!found) {
        print_error("%s from %u to %u is hidden %s %s\n", broken->name, given.sender, given.recipient,
                    end != NULL ? "after" : "beside", story->name);
    }
    judge_free(judged);
    return found;
}

static void none_hides_a_breach_after_its_end_or_on_a_bystander(void **state) {
    (void)state;
    unsigned hidden = 0;
    for (const excuse_story *story = EXCUSES; story < EXCUSES + COUNT_OF(EXCUSES); story++) {
        unsigned holder = story->is_of_host ? 0 : 1;
        /* Connection 3 has left in the story of the slot. */
        unsigned other = story->kind == EXCUSE_HELLO_SLOT ? 1 : 3;
        for (const breach_story *broken = BREACHES; broken < BREACHES + COUNT_OF(BREACHES); broken++) {
            unsigned former = broken->spares_host ? 1 : holder;
            hidden += !is_found(story, broken, (roles){holder, former, 2}, story->end);
            hidden += !is_found(story, broken, (roles){holder, 2, former}, story->end);
            hidden += !story->has_no_bystander && !is_found(story, broken, (roles){holder, 2, other}, NULL);
        }
    }
    assert_int_equal(hidden, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_has_a_story_that_grants_it),
        cmocka_unit_test(each_covers_its_symptom_until_it_ends),
        cmocka_unit_test(none_hides_a_breach_after_its_end_or_on_a_bystander),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
