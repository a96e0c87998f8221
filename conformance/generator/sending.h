/* How a packet gets onto the wire: whole or cut, alone or with others, sound or spoilt. */
#ifndef GENERATOR_SENDING_H
#define GENERATOR_SENDING_H

#include "generator/generation.h"

enum { SPARE_LINES = 4 }; /* kept under the packet rate, for texts that hold an LF */

/* Sends a packet of the type, in one of the ways that the session's odds allow. Does nothing for -1. */
void sending_add_packet(generation *self, int who, coproto_type type);
/* Sends the rest of a line that the client has begun. */
void sending_finish_line(generation *self, int who);
/* Sends the text as it is. */
void sending_add_move(generation *self, move_kind kind, int who, char *line);

#endif
