/* The steps of a scenario that is too long to hold, a part at a time. */
#ifndef SCRIPT_SEQUEL_H
#define SCRIPT_SEQUEL_H

#include "script/script.h"

#include <stdatomic.h>

/* Its last step is a `together` that goes on in the next part. */
typedef struct {
    const script_body *body;
    size_t first_step;           /* those before it only name the connections of earlier parts */
    const uint32_t *connections; /* the ones that the first slots stand for */
    size_t known;
} scenario_part;

/* Returns whether the scenario goes on. `last_step` gets the index of the last step that was begun. */
typedef bool part_player(void *user, const scenario_part *part, size_t *last_step);

struct scenario_sequel {
    /* Returns whether all was played. `cause` gets the reason if a part could not be made. */
    bool (*play)(scenario_sequel *self, part_player *player, void *user, text *cause);
    bool is_long;                /* its transcript cannot be kept whole */
    coproto_time length;         /* on the clock of its source */
    _Atomic coproto_time played; /* how much of that, so far */
};

#endif
