/* The rules of player-state, each broken and kept. */
#include "pairs.h"

// clang-format off
#define ITEM(id) "'equippedItems':[{'slot':'body','formId':'000000" #id "'}]"
#define ACTION(sequence) "'actionEvents':[{'sequence':" #sequence ",'type':3,'eventName':'fireSingle'}]"
#define STATE(members) SENT("playerState", members)
#define STATE_OF(id, members) COPY("playerState", id, members)
#define PLAYERS "extension player-state"
/* A relay may hold a packet back for half a second. */
#define AND_LONGER "+1000"

static const story_pair PAIRS[] = {
    PAIR("PST-1", "a far client does not get it",
        PLAYERS, APART, "0> " STATE(ITEM(A1)), TWIN("1< " STATE_OF(1, ITEM(A1))), AND_LONGER),
    PAIR("PST-1", "it changes",
        PLAYERS, TWO, "0> " STATE(ITEM(A1)), BREACH("1< " STATE_OF(1, ITEM(A2))), TWIN("1< " STATE_OF(1, ITEM(a1)))),
    PAIR("PST-1", "it comes after a later one",
        PLAYERS, TWO, "0> " STATE(ITEM(A1)), "0> " STATE(ITEM(A2)), "1< " STATE_OF(1, ITEM(A2)),
        BREACH("1< " STATE_OF(1, ITEM(A1))), AND_LONGER),
    LEGAL("PST-1", "an unchanged value is left out",
        PLAYERS, TWO, "0> " STATE(ITEM(A1)), "1< " STATE_OF(1, ITEM(A1)), "+3000", "0> " STATE(ITEM(A1)), AND_LONGER),
    PAIR("PST-1", "a gap hides the value until a known one has come",
        PLAYERS, TWO, "0 send gap 10", "+5000", "0> " KEEP_ALIVE, BREACH("0> " STATE(ITEM(A1)), "1< " STATE_OF(1, ITEM(A1))),
        "1< " STATE_OF(1, ITEM(A2))),
    PAIR("PST-2", "a newcomer does not get it",
        PLAYERS, ONE, "0> " STATE(ITEM(A1)), "+20000", "1 join 2 1", TWIN("1< " STATE_OF(1, ITEM(A1))), AND_LONGER),
    PAIR("PST-2", "a newcomer gets an earlier one",
        PLAYERS, ONE, "0> " STATE(ITEM(A1)), "0> " STATE(ITEM(A2)), "+3000", "1 join 2 1",
        BREACH("1< " STATE_OF(1, ITEM(A1))), TWIN("1< " STATE_OF(1, ITEM(A2))), AND_LONGER),
    PAIR("PST-3", "an action is lost",
        PLAYERS, TOGETHER, "0> " STATE(ACTION(1)), TWIN("1< " STATE_OF(1, ACTION(1))), AND_LONGER),
    PAIR("PST-3", "it goes wherever the equipment does",
        PLAYERS, APART, "0> " STATE(ITEM(A1) "," ACTION(1)),
        BREACH("1< " STATE_OF(1, ITEM(A1) "," ACTION(1))), TWIN("1< " STATE_OF(1, ITEM(A1)))),
    PAIR("PST-3", "it comes twice",
        PLAYERS, TOGETHER, "0> " STATE(ACTION(1)), "1< " STATE_OF(1, ACTION(1)), BREACH("1< " STATE_OF(1, ACTION(1)))),
    PAIR("PST-3", "it is catch-up",
        PLAYERS, ONE, "0> " STATE(ACTION(1)), "settle", AND_LONGER, "1 join 2 1", BREACH("1< " STATE_OF(1, ACTION(1)))),
    LEGAL("PST-3", "members are split and merged",
        PLAYERS, TOGETHER, "0> " STATE(ITEM(A1) "," ACTION(1)), "0> " STATE(ITEM(A2)),
        "1< " STATE_OF(1, ACTION(1)), "1< " STATE_OF(1, ITEM(A2) ",'characterName':'Player 1'"), AND_LONGER),
    LEGAL("PST-3", "two holders of one id number their actions alike",
        PLAYERS, TWO, "0 stall", "1> " STATE(ACTION(1)), "1 close", "+10", "2 join 2 1", "2> " STATE(ACTION(1)),
        "0 resume", "0< " STATE_OF(2, ACTION(1)), "0< " GONE(2), "0< " STATE_OF(2, ACTION(1))),
    LEGAL("PST-4", "members of an appearance are dropped",
        PLAYERS, TWO, "0> " STATE("'appearance':{'a':1,'b':{'c':2,'d':3}}"),
        "1< " STATE_OF(1, "'appearance':{'b':{'d':3}}"), AND_LONGER),
};
// clang-format on

int main(void) {
    return pairs_run_family("PST", PAIRS, COUNT_OF(PAIRS));
}
