/* The script of one declared type, in the making. */
#ifndef SUITE_OWN_SCRIPT_H
#define SUITE_OWN_SCRIPT_H

#include "dialect/own_type.h"

typedef struct {
    const own_type *type;
    random_source source;
    text *out;
    char *usual; /* members that every relay must accept, as an object */
} own_script;

typedef enum { LINE_TAKEN, LINE_REFUSED, LINE_OPEN, LINE_TOO_LONG } line_outcome;

static inline coproto_audience own_script_audience(const own_script *self) {
    return self->type->descriptor.audience;
}

/* Of a script's text, in which any client has an id. */
line_outcome own_script_outcome(const char *line);
/* The caller frees it. `target` and `object` are as in own_type_add_packet. */
char *own_script_line(const own_script *self, const char *target, const char *object);
/* Sets `usual`. False if there is none. */
bool own_script_find_usual(own_script *self);
/* Other members that every relay must accept, if there are any. The caller frees them. */
char *own_script_draw(own_script *self);

/* The title goes on from the type's name. */
void own_script_begin(own_script *self, const char *name, const char *title);
/* Adds a step, such as "alice >", with a new packet. `target` is a script's value, such as $bob. */
void own_script_send(own_script *self, const char *step, const char *target);
/* Each adds a step, without its LF, unless the type goes to nobody: the relay may then send one of its own.
 */
void own_script_add_gets(const own_script *self, const char *who, text *out);
void own_script_add_lacks(const own_script *self, const char *who, text *out);
/* Joins the clients, and where the type needs that, puts them in one cell. */
void own_script_join(own_script *self, const char *who);

#endif
