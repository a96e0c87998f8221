/* The four members of `playerState`, which game-client finds in transforms too. */
#ifndef PLAYER_STATE_DESCRIPTORS_MEMBERS_H
#define PLAYER_STATE_DESCRIPTORS_MEMBERS_H

#include "coproto/descriptor.h"

extern const coproto_tree coproto_action_events, coproto_equipped_items, coproto_appearance,
    coproto_character_name;

#endif
