/* The rules of cell-authority, each broken and kept. */
#include "pairs.h"

// clang-format off
#define AREA(cell, epoch) "'authorityCellId':'000000" #cell "','authorityEpoch':" #epoch
#define OWNER(id, cell, epoch) SENT("npcAuthority", "'authorityPlayerId':" #id "," AREA(cell, epoch))
#define TO_TWO(packet) "0< " packet, "1< " packet
#define TO_THREE(packet) TO_TWO(packet), "2< " packet
#define SNAPSHOT(cell, epoch, entries) SENT("npcState", AREA(cell, epoch) ",'npcs':[" entries "]")
#define SNAPSHOT_OF(id, cell, epoch, entries) COPY("npcState", id, AREA(cell, epoch) ",'npcs':[" entries "]")
#define AREAS "extension cell-authority"
/* Player 2 owns AA, and the host is there too. */
#define OWNED \
    TWO, "1> " MOVE(AA, 1), "0< " MOVED(2, AA, 1), TO_TWO(OWNER(2, AA, 1)), "settle", \
    "0> " MOVE(AA, 2), "1< " MOVED(1, AA, 2), "0< " OWNER(2, AA, 1), "settle"
/* Player 3 owns AA, and 2 and then 1 have entered. */
#define CROWDED \
    THREE, "2> " MOVE(AA, 1), TO_TWO(MOVED(3, AA, 1)), TO_THREE(OWNER(3, AA, 1)), "settle", \
    "1> " MOVE(AA, 2), "0< " MOVED(2, AA, 2), "2< " MOVED(2, AA, 2), "settle", \
    "0> " MOVE(AA, 3), "1< " MOVED(1, AA, 3), "2< " MOVED(1, AA, 3), "settle"
#define EMPTIED_AND_ENTERED \
    ONE, "0> " MOVE(AA, 1), "0< " OWNER(1, AA, 1), "settle", "0 close", "settle", "1 join 2 2", "1> " MOVE(AA, 2)

static const story_pair PAIRS[] = {
    PAIR("AUT-1", "a lower id takes the area", AREAS, OWNED, BREACH(TO_TWO(OWNER(1, AA, 2)))),
    PAIR("AUT-1", "the heir is not the lowest id",
        AREAS, CROWDED, "2 close", TO_TWO(GONE(3)),
        BREACH(TO_TWO(OWNER(2, AA, 2))),
        TWIN(TO_TWO(OWNER(1, AA, 2)))),
    PAIR("AUT-1", "the owner is elsewhere",
        AREAS, TWO, "1> " MOVE(AA, 1), "0< " MOVED(2, AA, 1),
        BREACH(TO_TWO(OWNER(1, AA, 1))),
        TWIN(TO_TWO(OWNER(2, AA, 1)))),
    LEGAL("AUT-1", "either of two that enter at once may own it",
        AREAS, TWO, "0> " MOVE(AA, 1), "1> " MOVE(AA, 2), "1< " MOVED(1, AA, 1), "0< " MOVED(2, AA, 2),
        TO_TWO(OWNER(2, AA, 1))),
    LEGAL("AUT-1", "the heir is named before the owner sees its close",
        AREAS, OWNED, "1> junk", "0< " OWNER(1, AA, 2), "0< " GONE(2), "1 dropped"),
    PAIR("AUT-2", "nobody is told of a change",
        AREAS, OWNED, "1 close", "0< " GONE(2), TWIN("0< " OWNER(1, AA, 2))),
    PAIR("AUT-2", "the epoch stays",
        AREAS, OWNED, "1 close", "0< " GONE(2), BREACH("0< " OWNER(1, AA, 1)), TWIN("0< " OWNER(1, AA, 2))),
    PAIR("AUT-2", "only the heir is told",
        AREAS, CROWDED, "2 close", TO_TWO(GONE(3)), "0< " OWNER(1, AA, 2), TWIN("1< " OWNER(1, AA, 2))),
    PAIR("AUT-2", "only a used relay may have forgotten an empty area",
        AREAS, TWIN("used relay"), EMPTIED_AND_ENTERED, "1< " OWNER(2, AA, 1)),
    PAIR("AUT-2", "a used relay may not forget an area with its owner in it",
        AREAS, "used relay", OWNED, BREACH("0< " OWNER(1, AA, 1))),
    PAIR("AUT-2", "a client that missed a notice in a stall is owed those after the next",
        AREAS, CROWDED, "0 stall", "2 close", "1< " GONE(3), "1< " OWNER(1, AA, 2), "+2500", "0 resume", "+2500",
        "0< " OWNER(1, AA, 2), "settle", "0> " MOVE(BB, 4), TO_TWO(OWNER(1, BB, 1)), "0< " OWNER(2, AA, 3),
        TWIN("1< " OWNER(2, AA, 3))),
    PAIR("AUT-3", "a late entrant is not told",
        AREAS, ONE, "0> " MOVE(AA, 1), "0< " OWNER(1, AA, 1), "settle", "1 join 2 1",
        "1> " MOVE(AA, 2), "0< " MOVED(2, AA, 2), TWIN("1< " OWNER(1, AA, 1))),
    PAIR("AUT-4", "the host owns nothing",
        AREAS, OWNED, "0> " SNAPSHOT(AA, 1, NPC(1, AA)), BREACH("1< " SNAPSHOT_OF(1, AA, 1, NPC(1, AA)))),
    PAIR("AUT-4", "an epoch that is yet to come",
        AREAS, OWNED, "1> " SNAPSHOT(AA, 2, NPC(1, AA)), BREACH("0< " SNAPSHOT_OF(2, AA, 2, NPC(1, AA)))),
    LEGAL("AUT-4", "an heir may guess its epoch before it is told",
        AREAS, CROWDED, "2 close", "0> " SNAPSHOT(AA, 2, NPC(1, AA)), "1< " SNAPSHOT_OF(1, AA, 2, NPC(1, AA)),
        TO_TWO(GONE(3)), TO_TWO(OWNER(1, AA, 2))),
    PAIR("AUT-5", "the owner's snapshot never comes",
        AREAS, OWNED, "1> " SNAPSHOT(AA, 1, NPC(1, AA)), TWIN("0< " SNAPSHOT_OF(2, AA, 1, NPC(1, AA)))),
    PAIR("AUT-5", "an entry is outside the area",
        AREAS, OWNED, "2 join 3 1", "1> " SNAPSHOT(AA, 1, NPC(1, AA) "," NPC(2, BB)),
        BREACH("2< " SNAPSHOT_OF(2, AA, 1, NPC(1, AA) "," NPC(2, BB))),
        TWIN("2< " SNAPSHOT_OF(2, AA, 1, NPC(1, AA)))),
    LEGAL("AUT-5", "a client with no scope is owed nothing",
        AREAS, OWNED, "2 join 3 1", "1> " SNAPSHOT(AA, 1, NPC(1, AA)), "0< " SNAPSHOT_OF(2, AA, 1, NPC(1, AA))),
    LOOKALIKE("AUT-6", "an owner sets the time", AREAS, OWNED, "1> " WORLD(1), BREACH("0< " WORLD_OF(2, 1))),
};
// clang-format on

int main(void) {
    return pairs_run_family("AUT", PAIRS, COUNT_OF(PAIRS));
}
