/* The rules of movement-correction, each broken and kept. */
#include "pairs.h"

// clang-format off
#define AS(type, cell, x) OUTDOORS(cell, B1, x, 0, 0) ",'movementType':'" #type "'"
#define GOES(type, cell, x) "0> " MOVE_WITH(AS(type, cell, x))
#define IS_SEEN(type, cell, x) "1< " MOVED_WITH(1, AS(type, cell, x))
#define MOVES(type, cell, x) GOES(type, cell, x), IS_SEEN(type, cell, x), "settle"
#define BACK_TO(cell, x) "0< " SENT("positionCorrection", OUTDOORS(cell, B1, x, 0, 0))
#define PLACED TWO, MOVES(normal, AA, 0)
#define STARTED "extension movement-correction", PLACED
/* The move is to be refused, or to be accepted. */
#define REFUSED(type, cell, x, from_cell, from_x) \
    GOES(type, cell, x), BREACH(IS_SEEN(type, cell, x)), TWIN(BACK_TO(from_cell, from_x))
#define ACCEPTED(type, cell, x, from_cell, from_x) \
    GOES(type, cell, x), BREACH(BACK_TO(from_cell, from_x)), TWIN(IS_SEEN(type, cell, x))
#define TWELVE_JUMPS FOR(1, 12, MOVES(teleport, AA, @), "+1200")

static const story_pair PAIRS[] = {
    PAIR("MOV-1", "a later spawn", STARTED, REFUSED(spawn, AA, 1, AA, 0)),
    PAIR("MOV-2", "a crossing is refused", STARTED, ACCEPTED(cell_change, BB, 512, AA, 0)),
    PAIR("MOV-2", "a crossing comes too soon",
        STARTED, MOVES(teleport, AA, 1), MOVES(cell_change, BB, 2), REFUSED(cell_change, CC, 3, BB, 2)),
    PAIR("MOV-2", "going back is free",
        STARTED, MOVES(teleport, AA, 1), MOVES(cell_change, BB, 2), ACCEPTED(cell_change, AA, 3, BB, 2)),
    LEGAL("MOV-2", "a crossing that comes too soon may be taken as a jump",
        STARTED, MOVES(cell_change, BB, 2), MOVES(cell_change, CC, 3)),
    PAIR("MOV-3", "a jump comes too soon", STARTED, MOVES(teleport, AA, 1), "+800", REFUSED(teleport, AA, 2, AA, 1)),
    PAIR("MOV-3", "a jump in time", STARTED, MOVES(teleport, AA, 1), "+1200", ACCEPTED(teleport, AA, 2, AA, 1)),
    PAIR("MOV-3", "the thirteenth", STARTED, TWELVE_JUMPS, "+30000", REFUSED(teleport, AA, 13, AA, 12)),
    PAIR("MOV-3", "the thirteenth, after a minute",
        STARTED, TWELVE_JUMPS, "1> " KEEP_ALIVE, "+20000", MOVES(normal, AA, 50), "1> " KEEP_ALIVE, "+27000",
        ACCEPTED(teleport, AA, 13, AA, 50)),
    PAIR("MOV-3", "a gap hides the budget for a minute, and no longer",
        STARTED, "0 send gap 10", "+3000", "0> " KEEP_ALIVE, MOVES(normal, AA, 1), "1> " KEEP_ALIVE, "+30000",
        MOVES(normal, AA, 2), "1> " KEEP_ALIVE, BREACH("+31000"), GOES(teleport, BB, 3), BACK_TO(AA, 2)),
    PAIR("MOV-4", "the longest step", STARTED, "+6000", ACCEPTED(normal, AA, 13012, AA, 0)),
    PAIR("MOV-4", "one unit more", STARTED, "+6000", REFUSED(normal, AA, 13013, AA, 0)),
    PAIR("MOV-4", "the copy shows that too little time had passed", STARTED, REFUSED(normal, AA, 1500, AA, 0)),
    LEGAL("MOV-4", "a relay that is late has more time to allow for",
        STARTED, GOES(normal, AA, 1500), "+400", IS_SEEN(normal, AA, 1500)),
    PAIR("MOV-4", "another cell", STARTED, REFUSED(normal, BB, 0, AA, 0)),
    PAIR("MOV-5", "no correction", STARTED, GOES(normal, BB, 0), TWIN(BACK_TO(AA, 0))),
    PAIR("MOV-5", "the correction names the refused place",
        STARTED, GOES(normal, BB, 7), BREACH(BACK_TO(BB, 7)), TWIN(BACK_TO(AA, 0))),
    PAIR("MOV-5", "another client is corrected",
        STARTED, GOES(normal, BB, 0), BACK_TO(AA, 0),
        BREACH("1< " SENT("positionCorrection", OUTDOORS(AA, B1, 0, 0, 0)))),
    LOOKALIKE("MOV-5", "the next step is measured from the refused place",
        STARTED, GOES(normal, BB, 0), BACK_TO(AA, 0), "settle", REFUSED(normal, BB, 1, AA, 0)),
    PAIR("SES-13", "only a move of over four times the allowance may end the session",
        STARTED, BREACH(GOES(normal, BB, 2000)), TWIN(GOES(normal, BB, 60000)), HOST_IS_DROPPED),
    LOOKALIKE("SES-13", "and only for a while",
        STARTED, GOES(normal, BB, 60000), BACK_TO(AA, 0), BREACH("+5000"), HOST_IS_DROPPED),
};
// clang-format on

int main(void) {
    return pairs_run_family("MOV", PAIRS, COUNT_OF(PAIRS));
}
