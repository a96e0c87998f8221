/* The rules of the message transport, each broken and kept. */
#include "message_packets.h"
#include "pairs.h"

// clang-format off
static const story_pair PAIRS[] = {
    PAIR("MSG-1", "two objects in a message",
        PAIR_UP, "0> " WORLD(1), "0> " WORLD(2),
        BREACH("1< " WORLD_OF(1, 1) "\n" WORLD_OF(1, 2)),
        TWIN("1< \n" WORLD_OF(1, 1) "\r\n", "1< " WORLD_OF(1, 2))),
    PAIR("MSG-1", "an empty message",
        PAIR_UP,
        BREACH("1< ")),
    LOOKALIKE("MSG-1", "a client's message is cut into lines",
        PAIR_UP, "0> " WORLD(1) "\n" WORLD(2),
        BREACH("1< " WORLD_OF(1, 1))),

    PAIR("MSG-2", "world state is unreliable",
        PAIR_UP, "0> " WORLD(1),
        BREACH("1< ? " WORLD_OF(1, 1)),
        TWIN("1< " WORLD_OF(1, 1))),
    PAIR("MSG-2", "world state has a header",
        PAIR_UP, "0> " WORLD(1),
        BREACH("1< #1 " WORLD_OF(1, 1)),
        TWIN("1< " WORLD_OF(1, 1))),
    PAIR("MSG-2", "a type of the relay's own is unreliable",
        PAIR_UP,
        BREACH("1< ? {'type':'status'}"),
        TWIN("1< {'type':'status'}")),

    LEGAL("MSG-3", "the counter wraps and skips",
        PAIR_UP, SENDS(1, 1), GETS(4294967295, 1), SENDS(2, 2), GETS(1, 2), SENDS(3, 3), GETS(900, 3)),
    PAIR("MSG-3", "no header",
        PAIR_UP, SENDS(1, 1),
        BREACH("1< ? " MOVED(1, AA, 1)),
        TWIN(GETS(1, 1))),
    PAIR("MSG-3", "the number 0",
        PAIR_UP, SENDS(1, 1),
        BREACH(GETS(0, 1)),
        TWIN(GETS(1, 1))),
    PAIR("MSG-3", "a number comes twice",
        PAIR_UP, SENDS(1, 1), SENDS(2, 2), GETS(5, 1),
        BREACH(GETS(5, 2)),
        TWIN(GETS(6, 2))),
    PAIR("MSG-3", "the counter falls",
        PAIR_UP, SENDS(1, 1), GETS(5, 1), SENDS(2, 2),
        BREACH(GETS(4, 2)),
        TWIN(GETS(6, 2))),
    PAIR("MSG-3", "the counter leaps half of the circle",
        PAIR_UP, SENDS(1, 1), GETS(5, 1), SENDS(2, 2),
        BREACH(GETS(2147483653, 2)),
        TWIN(GETS(2147483652, 2))),

    PAIR("MSG-4", "the same number is accepted",
        PAIR_UP, PASSES(7, 1), SENDS(7, 2),
        BREACH(GETS(2, 2))),
    PAIR("MSG-4", "a number half of the circle ahead is accepted",
        PAIR_UP, PASSES(1, 1),
        BREACH(PASSES(2147483649, 2)),
        TWIN(PASSES(2147483648, 2))),
    PAIR("MSG-4", "a stale number lowers the mark",
        PAIR_UP, PASSES(100, 1), SENDS(10, 2), SENDS(50, 3),
        BREACH(GETS(3, 3))),
    PAIR("MSG-4", "the number 0 is accepted",
        PAIR_UP, SENDS(0, 1),
        BREACH(GETS(1, 1))),
    PAIR("MSG-4", "world state with a header is accepted",
        PAIR_UP, "0> #1 " WORLD(1),
        BREACH("1< " WORLD_OF(1, 1))),
    LEGAL("MSG-4", "the sender's counter wraps",
        PAIR_UP, PASSES(4294967295, 1), PASSES(1, 2), PASSES(2147483648, 3)),
};
// clang-format on

int main(void) {
    return pairs_run_family("MSG", PAIRS, COUNT_OF(PAIRS));
}
