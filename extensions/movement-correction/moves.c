#include "generator/extension_moves.h"

const extension_move movement_correction_moves[] = {
    {"{\"type\":\"transform\",%f,\"movementType\":\"normal\"}", true},
    {"{\"type\":\"transform\",%p,\"movementType\":\"spawn\"}", true},
    {"{\"type\":\"transform\",%p,\"movementType\":\"load\"}", true},
    {"{\"type\":\"transform\",%p,\"movementType\":\"teleport\"}", true},
    {"{\"type\":\"transform\",%p,\"movementType\":\"cell_change\"}", true},
    {"{\"type\":\"transform\",%f,\"movementType\":\"fast_travel\"}\n"
     "{\"type\":\"transform\",%p,\"movementType\":\"worldspace_change\"}",
     false},
    {"{\"type\":\"transform\",%f,\"movementType\":\"normal\"}\n"
     "{\"type\":\"transform\",%p,\"movementType\":\"normal\"}",
     false},
    {"{\"type\":\"transform\",%p,\"movementType\":\"fly\"}", false},
    {0}};
