/* A stand-in for one player's game, around the reference client: a clock, weather, menus, doors and a walk.
 */
#ifndef DRIVER_GAME_H
#define DRIVER_GAME_H

#include "support/text.h"

#include <coproto/client.h>

typedef struct {
    coproto_client client;
    coproto_game state;
    unsigned number;
    coproto_time now;
    coproto_time thaws_at, goes_out_at;
    double hours_to_sleep; /* they pass as the freeze ends */
    bool is_loading;       /* frozen until it knows the world's time */
    uint32_t frames, hits;
    uint32_t client_number; /* `$client` */
} game;

/* Each number starts with a time and weather of its own. */
void game_init(game *self, unsigned number, double epoch, coproto_time now);
void game_freeze(game *self, coproto_time duration, double hours_asleep);
void game_go_indoors(game *self, coproto_time duration);
/* Plays a frame, and adds the lines to send. `target` is a player to hit, or 0. */
void game_frame(game *self, coproto_time now, uint32_t target, text *lines);
/* Outdoors, with its clock running. */
bool game_is_at_large(const game *self);

#endif
