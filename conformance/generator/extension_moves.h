/* What a client does under an extension, in `explore` and the soak. Its `moves.c` lists that. */
#ifndef GENERATOR_EXTENSION_MOVES_H
#define GENERATOR_EXTENSION_MOVES_H

#include "generator/generation.h"

/* Past what one step may cover, and short of what may get a client closed. */
enum { MOVE_FAR = 2000 };

typedef struct {
    /* Lines, with LF between them. %p stands for the members that give the sender's place, %f for the same
     * MOVE_FAR higher, %n for a rising number, and %t for the id of another client. */
    const char *lines;
    bool is_safe; /* a client that keeps the rules may send it */
} extension_move;

/* Each list ends with a move whose `lines` is NULL. */
#define EXTENSION(name) extern const extension_move name##_moves[];
#include "../../extensions/list.def"
#undef EXTENSION

typedef struct {
    place at;
    const char *height, *far_height, *unique, *target;
} move_setting;

/* Some extension must be in use. */
const extension_move *extension_move_draw(random_source *source, bool only_safe);
void extension_move_write(const extension_move *drawn, const move_setting *setting, text *out);

#endif
