/* The validator, for a line whose JSON has been read by other means. */
#ifndef COPROTO_WIRE_VALIDATOR_H
#define COPROTO_WIRE_VALIDATOR_H

#include "coproto/json.h"
#include "coproto/packet.h"

/* The rest of coproto_validate. */
bool coproto_judge_json(coproto_json *json, size_t length, coproto_direction from, coproto_packet *packet);

#endif
