/* A client's recorded bytes, as the text of a script's step. */
#ifndef REPLAY_WIRE_TEXT_H
#define REPLAY_WIRE_TEXT_H

#include "support/number_map.h"
#include "support/text.h"

typedef struct {
    const number_map *clients_by_id;                          /* from 1 */
    void (*add_name)(void *user, uint32_t client, text *out); /* what stands for that client's new id */
    void *user;
} id_names;

void wire_text_add(text *out, const char *bytes, size_t length, const id_names *names);

#endif
