/* The rules of checked-combat, each broken and kept. */
#include "pairs.h"

// clang-format off
#define REPORTS(members) "0> " SENT("playerState", members), "1< " COPY("playerState", 1, members)
#define HOLDS(id) REPORTS("'equippedItems':[{'slot':'rightHand','formId':'000000" #id "'}]")
#define SWINGS(sequence) REPORTS("'actionEvents':[{'sequence':" #sequence ",'type':1,'eventName':'meleeattackStart'}]")
#define STRIKE(sequence, action, weapon) BLOW(2, sequence) ",'weaponFormId':'000000" #weapon "','attackSequence':" #action
#define STRIKES(sequence, action, weapon) "0> " HIT_WITH(STRIKE(sequence, action, weapon))
#define IS_STRUCK(sequence, action, weapon) "1< " HIT_OF_WITH(1, STRIKE(sequence, action, weapon))
#define TO_BE_REJECTED(...) STRIKES(__VA_ARGS__), BREACH(IS_STRUCK(__VA_ARGS__))
#define TARGET_AT(z) "1> " MOVE(AA, z), "0< " MOVED(2, AA, z), "settle"
#define SENDER_AT(z) "0> " MOVE(AA, z), "1< " MOVED(1, AA, z), "settle"
#define ARMED "extension player-state", "extension checked-combat", TOGETHER, HOLDS(A1), "settle"

static const story_pair PAIRS[] = {
    PAIR("HIT-1", "no such action", ARMED, SWINGS(1), TO_BE_REJECTED(1, 2, A1)),
    PAIR("HIT-1", "an old action", ARMED, SWINGS(1), "settle", "+2200", TO_BE_REJECTED(1, 1, A1)),
    PAIR("HIT-1", "an action that is not above the last", ARMED, SWINGS(2), SWINGS(1), TO_BE_REJECTED(1, 1, A1)),
    LOOKALIKE("HIT-1", "a fitting hit is lost",
        ARMED, SWINGS(1), STRIKES(1, 1, A1), TWIN(IS_STRUCK(1, 1, A1)), "settle"),
    PAIR("HIT-2", "another weapon", ARMED, SWINGS(1), TO_BE_REJECTED(1, 1, A2)),
    PAIR("HIT-2", "a weapon that was put away", ARMED, HOLDS(A2), SWINGS(1), TO_BE_REJECTED(1, 1, A1)),
    PAIR("HIT-3", "one unit too far",
        ARMED, BREACH(TARGET_AT(386)), TWIN(TARGET_AT(385)), SWINGS(1), STRIKES(1, 1, A1), IS_STRUCK(1, 1, A1)),
    LEGAL("HIT-3", "the target comes near while the hit is on its way",
        ARMED, TARGET_AT(999), SWINGS(1), STRIKES(1, 1, A1), "1> " MOVE(AA, 5), IS_STRUCK(1, 1, A1),
        "0< " MOVED(2, AA, 5)),
    PAIR("HIT-3", "a second hit", ARMED, SWINGS(1), STRIKES(1, 1, A1), IS_STRUCK(1, 1, A1), TO_BE_REJECTED(2, 1, A1)),
    PAIR("HIT-4", "the target's transform is old", ARMED, "+5200", SENDER_AT(3), SWINGS(1), TO_BE_REJECTED(1, 1, A1)),
    PAIR("HIT-4", "the sender's is", ARMED, "+5200", TARGET_AT(3), SWINGS(1), TO_BE_REJECTED(1, 1, A1)),
    PAIR("HIT-1", "a gap hides an action for as long as one lasts",
        ARMED, "0 send gap 10", "+100", "0> " KEEP_ALIVE, BREACH("+4500"), SENDER_AT(3), TARGET_AT(4),
        STRIKES(1, 1, A1), IS_STRUCK(1, 1, A1)),
    PAIR("CMB-1", "only damage above 75 may be lowered",
        ARMED, SWINGS(1),
        BREACH("0> " HIT_WITH("'targetPlayerId':2,'sequence':1,'attackSequence':1,'weaponFormId':'000000A1','damage':75")),
        TWIN("0> " HIT_WITH("'targetPlayerId':2,'sequence':1,'attackSequence':1,'weaponFormId':'000000A1','damage':76")),
        "1< " HIT_OF_WITH(1, "'targetPlayerId':2,'sequence':1,'weaponFormId':'000000A1','damage':70")),
};
// clang-format on

int main(void) {
    return pairs_run_family("HIT", PAIRS, COUNT_OF(PAIRS));
}
