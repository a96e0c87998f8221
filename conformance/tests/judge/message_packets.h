/* Steps for stories over messages, in which client 0 sends and client 1 receives. */
#ifndef TESTS_JUDGE_MESSAGE_PACKETS_H
#define TESTS_JUDGE_MESSAGE_PACKETS_H

#include "packets.h"

// clang-format off
#define PAIR_UP "messages", TWO
#define SENDS(number, z) "0> #" #number " " MOVE(AA, z)
#define GETS(number, z) "1< ? #" #number " " MOVED(1, AA, z)
#define PASSES(number, z) SENDS(number, z), GETS(z, z)
#define WELCOME_BY(id, host) "{'type':'welcome','playerId':" #id ",'worldStateHostPlayerId':" #host "}"
// clang-format on

#endif
