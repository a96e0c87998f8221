/* Passes a capture's events on without the profile's secrets and, if asked, without anything private. Every
 * event keeps its length, and waits until the lines that it has a part of are whole. */
#ifndef EXCERPT_REDACTOR_H
#define EXCERPT_REDACTOR_H

#include "support/number_map.h"
#include "transcript/transcript.h"

/* Set the first three members, and zero the rest. */
typedef struct {
    event_listener *listener;
    void *user;
    bool hides_all; /* addresses, and the strings that no rule reads */

    LIST(struct held_event *) held;
    size_t first_held, held_bytes;
    LIST(struct open_line *) lines; /* two a connection: sent, received; NULL between lines */
    number_map addresses, strings;
} redactor;

/* An event_listener, which takes the redactor. */
void redactor_take(void *user, const event *happened);
/* Passes on what is held, and frees all. */
void redactor_finish(redactor *self);

#endif
