/* Writes acts as the lines of a script, a part at a time. All the parts belong inside one `together`. */
#ifndef REPLAY_SCRIPT_PARTS_H
#define REPLAY_SCRIPT_PARTS_H

#include "replay/acts.h"

/* Where in the capture a line of the script comes from. */
typedef struct {
    uint64_t place;
    coproto_time time;
    unsigned label;
} line_origin;

typedef struct {
    text lines;
    LIST(line_origin) origins; /* one for each line */
    LIST(uint32_t) known;      /* the clients that it names, and that an earlier part opened */
} script_part;

/* Returns false to get no more. */
typedef bool part_listener(void *user, const script_part *part);

/* `is_stored` is as for acts_read. */
void script_parts_write(const replay_plan *plan, bool is_stored, part_listener *listener, void *user);

#endif
