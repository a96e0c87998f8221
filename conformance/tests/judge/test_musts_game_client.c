/* The rules of game-client, each broken and kept. */
#include "pairs.h"

// clang-format off
#define GREETING(id) SENT("welcome", "'protocolVersion':2,'worldStateHostPlayerId':1,'playerId':" #id)
#define ANSWER_WITH(members) SENT("sessionReady", "'worldStateHostPlayerId':1,'protocolVersion':2," members)
#define ANSWER(id) ANSWER_WITH("'serverProtocolVersion':2,'playerId':" #id)
#define FIRST \
    "extension game-client", "0 open", "0< " SENT("welcome", "'protocolVersion':2,'playerId':1"), "0> " HELLO, \
    "0< " ANSWER(1), "settle"
#define WAITING FIRST, "1 open", "1< " GREETING(2)
#define PLAYING WAITING, "1> " HELLO, "1< " ANSWER(2), "settle"
#define PLACE_AND(...) PLACE(AA, 1) __VA_ARGS__
#define KEEPS(members, instead) \
    PLAYING, "0> " MOVE_WITH(PLACE_AND(members)), BREACH("1< " MOVED_WITH(1, PLACE_AND(instead))), \
    TWIN("1< " MOVED_WITH(1, PLACE_AND(members)))

static const story_pair PAIRS[] = {
    PAIR("GAM-1", "a flag is dropped", KEEPS(",'isSneaking':true", "")),
    PAIR("GAM-1", "the name is dropped", KEEPS(",'characterName':'Nora'", "")),
    PAIR("GAM-1", "the appearance changes", KEEPS(",'appearance':{'a':[1,2]}", ",'appearance':{'a':[2,1]}")),
    LEGAL("GAM-1", "with player-state, the name need not stay",
        "extension player-state", PLAYING, "0> " MOVE_WITH(PLACE(AA, 1) ",'characterName':'Nora'"),
        "1< " MOVED(1, AA, 1)),
    PAIR("GAM-2", "no serverProtocolVersion",
        WAITING, "1> " HELLO, BREACH("1< " ANSWER_WITH("'playerId':2")), TWIN("1< " ANSWER(2))),
    PAIR("GAM-2", "an id has a point", WAITING, "1> " HELLO, BREACH("1< " ANSWER(2.0)), TWIN("1< " ANSWER(2))),
    PAIR("GAM-3", "a packet comes before the hello", WAITING, BREACH("1< " HOST(1)), "1> " HELLO, "1< " ANSWER(2)),
    LEGAL("GAM-3", "a legacy client may be sent one",
        WAITING, "1< " HOST(1), "1> " MOVE(AA, 1), "0< " MOVED(2, AA, 1), "1< " ANSWER(2)),
    PAIR("GAM-3", "a second sessionReady", PLAYING, TWIN("1> " HELLO), "1< " ANSWER(2)),
    PAIR("GAM-4", "npcId is dropped",
        PLAYING, "0> " NPCS(NPC_WITH(1, PLACE(AA, 0) ",'npcId':7")), BREACH("1< " NPCS_OF(1, NPC(1, AA))),
        TWIN("1< " NPCS_OF(1, NPC_WITH(1, PLACE(AA, 0) ",'npcId':7")))),
};
// clang-format on

int main(void) {
    return pairs_run_family("GAM", PAIRS, COUNT_OF(PAIRS));
}
