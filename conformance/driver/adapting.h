/* Keeps the lines of any script legal under the extensions in use. An extension's `client.c` says how. */
#ifndef DRIVER_ADAPTING_H
#define DRIVER_ADAPTING_H

#include "driver/play.h"

/* One line that is about to be sent, and what is to be done for it. */
typedef struct {
    const coproto_packet *packet;
    bool is_as_written; /* the hook only takes note of it */
    bool may_wait;
    bool may_add_lines; /* none of it has been sent yet */
    bool is_rushed;     /* more lines follow with no wait */
    coproto_time when;  /* it will be sent; a hook that may wait can put that off */
    text members;       /* to add to it, each after a comma */
    text lines_before;
    const char *obstacle; /* why it cannot be made legal: completes "a line that ..." */
    bool does_harm;       /* with that obstacle, it is better left out than sent */
} adaptation;

typedef struct client_hooks {
    const char *extension;
    size_t client_size; /* of the state of each client, which is zeroed at first */
    void (*adapt)(play *self, script_client *who, void *state, adaptation *line);
    const char *heard_type; /* may be NULL */
    void (*hear)(play *self, script_client *who, void *state, const coproto_packet *packet);
} client_hooks;

#define EXTENSION(name)
#define CLIENT_PART(name) extern const client_hooks name##_client;
#include "../../extensions/list.def"
#undef CLIENT_PART
#undef EXTENSION

/* Of the hooks with that number in `self->hooks`. */
void *play_hook_state(const play *self, script_client *who, size_t number);
/* By when the relay has probably handled a line that was sent at that moment. */
coproto_time play_handled_by(const play *self, coproto_time sent);
/* From now on only the judge can tell which packets of the type are owed. */
void play_note_adapted(play *self, coproto_type type);

#endif
