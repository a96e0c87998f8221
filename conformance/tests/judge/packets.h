/* Packets and openings for stories. A name such as MOVE is what a client sends, and MOVED or ..._OF is the
 * relay's copy, with the sender's id first. The ..._WITH forms take the members as text. */
#ifndef TESTS_JUDGE_PACKETS_H
#define TESTS_JUDGE_PACKETS_H

#include "story.h"

#define SENT(type, members) "{'type':'" type "'," members "}"
#define COPY(type, id, members) "{'type':'" type "','serverTime':1.8e9,'playerId':" #id "," members "}"

#define HELLO "{'type':'hello','protocolVersion':2}"
#define KEEP_ALIVE "{'type':'keepAlive'}"
#define WELCOME(id) "{'type':'welcome','playerId':" #id "}"
#define READY(host) "{'type':'sessionReady','worldStateHostPlayerId':" #host "}"
#define HOST(id) "{'type':'worldStateHost','worldStateHostPlayerId':" #id "}"
#define GONE(id) "{'type':'disconnect','playerId':" #id "}"

/* Cells and worldspaces have two hex digits. `z` tells one transform from another. */
#define PLACE(cell, z) "'x':0,'y':0,'z':" #z ",'angleZ':0,'cellId':'000000" #cell "'"
#define OUTDOORS(cell, worldspace, x, y, z)                                                                  \
    "'x':" #x ",'y':" #y ",'z':" #z ",'angleZ':0,'cellId':'000000" #cell                                     \
    "','worldspaceId':'000000" #worldspace "'"
#define MOVE_WITH(members) SENT("transform", members)
#define MOVED_WITH(id, members) COPY("transform", id, members)
#define MOVE(cell, z) MOVE_WITH(PLACE(cell, z))
#define MOVED(id, cell, z) MOVED_WITH(id, PLACE(cell, z))

#define DAY(days) "'gameHour':1,'gameDaysPassed':" #days
#define WORLD_WITH(members) SENT("worldState", members)
#define WORLD_OF_WITH(id, members) COPY("worldState", id, members)
#define WORLD(days) WORLD_WITH(DAY(days))
#define WORLD_OF(id, days) WORLD_OF_WITH(id, DAY(days))

#define NPC_WITH(id, members) "{'sourceFormId':'0000000" #id "'," members "}"
#define NPC(id, cell) NPC_WITH(id, PLACE(cell, 0))
#define NPCS(entries) SENT("npcState", "'npcs':[" entries "]")
#define NPCS_OF(id, entries) COPY("npcState", id, "'npcs':[" entries "]")

#define BLOW(target, sequence) "'targetPlayerId':" #target ",'sequence':" #sequence ",'damage':10"
#define HIT_WITH(members) SENT("combatHit", members)
#define HIT_OF_WITH(id, members) COPY("combatHit", id, members)
#define HIT(target, sequence) HIT_WITH(BLOW(target, sequence))
#define HIT_OF(id, target, sequence) HIT_OF_WITH(id, BLOW(target, sequence))

/* Connections 0, 1 and 2 are players 1, 2 and 3, and player 1 is host. */
#define ONE "0 join 1 1"
#define TWO ONE, "1 join 2 1"
#define THREE TWO, "2 join 3 1"
/* Two players that have told each other where they are. */
#define TOGETHER                                                                                             \
    TWO, "0> " MOVE(AA, 1), "1< " MOVED(1, AA, 1), "1> " MOVE(AA, 2), "0< " MOVED(2, AA, 2), "settle"
#define APART TWO, "0> " MOVE(AA, 1), "1< " MOVED(1, AA, 1), "settle", "1> " MOVE(BB, 2), "settle"
#define THREE_TOGETHER                                                                                       \
    THREE, "0> " MOVE(AA, 1), "1< " MOVED(1, AA, 1), "2< " MOVED(1, AA, 1), "1> " MOVE(AA, 2),               \
        "0< " MOVED(2, AA, 2), "2< " MOVED(2, AA, 2), "2> " MOVE(AA, 3), "0< " MOVED(3, AA, 3),              \
        "1< " MOVED(3, AA, 3), "settle"
/* Two hellos in a race. */
#define TWO_HELLOS "0 open", "1 open", "0< " WELCOME(1), "1< " WELCOME(2), "0> " HELLO, "1> " HELLO

/* Player 1 acts, and player 2 watches. */
#define SERVED(first, last) FOR(first, last, "0> " WORLD(@), "1< " WORLD_OF(1, @))
#define UNSERVED(first, last) FOR(first, last, "0> " WORLD(@))
#define LANDS(sequence) "0> " HIT(2, sequence), "1< " HIT_OF(1, 2, sequence)
#define HOST_IS_DROPPED "0 dropped", "1< " GONE(1), "1< " HOST(2)

#endif
