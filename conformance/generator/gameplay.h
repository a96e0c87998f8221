/* The well-formed gameplay packets of a builder's players. No two are alike, and their lengths vary. */
#ifndef GENERATOR_GAMEPLAY_H
#define GENERATOR_GAMEPLAY_H

#include "generator/builder.h"

#define COMMONWEALTH 0x3C

/* Two places that are not relevant to each other. */
#define TOWN ((place){.x = 100, .y = -200, .cell = 0xE001, .worldspace = COMMONWEALTH})
#define VAULT ((place){.cell = 0xA1})

/* Each adds a line without its LF. A hit goes to `target`, and a snapshot has a few entries. */
void gameplay_write(builder *self, unsigned who, coproto_type type, unsigned target, text *line);
/* The entries stand round the players of `near` in turn, up to `spread` away. */
void gameplay_write_snapshot(builder *self, unsigned entries, const player_list *near, int spread,
                             text *line);

/* Some entries keep their pose from one such snapshot to the next, and change only in `isDead`. */
void gameplay_write_standing_npcs(builder *self, const place *spots, unsigned count, text *line);

/* Sends the line, and frees it. */
void gameplay_send_line(builder *self, move_kind kind, unsigned who, text *line);
void gameplay_send(builder *self, unsigned who, coproto_type type, unsigned target);
void gameplay_send_transform(builder *self, unsigned who);
void gameplay_move(builder *self, unsigned who, place to);
/* A hit with a sequence that is used up, if the player has had one forwarded. */
void gameplay_send_old_hit(builder *self, unsigned who, unsigned target);

/* Every player that has a place says where it is. */
void gameplay_show_places(builder *self);
/* Puts all that the relay keeps about the players to the test: the host, scopes and sequences. Each sends
 * nine lines or fewer. */
void gameplay_roll_call(builder *self);

#endif
