#include "suite/own_script.h"

#include "script/template.h"
#include "shape/examples.h"
#include "support/forwarded_size.h"

#include <stdlib.h>

enum { TRIES = 8 };

static bool any_id(void *user, span name, double *value, text *cause) {
    (void)user;
    (void)name;
    (void)cause;
    *value = 1;
    return true;
}

line_outcome own_script_outcome(const char *line) {
    text bytes = {0};
    text cause = {0};
    coproto_packet packet = {0};
    line_outcome outcome = LINE_TOO_LONG;
    if (template_expand(&(value_scope){.lookup = any_id, .cause = &cause}, line, &bytes) &&
        forwarded_size_bound(bytes.bytes, bytes.length, 0) <= COPROTO_MAX_LINE) {
        memory_require(coproto_validate(bytes.bytes, bytes.length, COPROTO_FROM_CLIENT, &packet));
        coproto_fate fate = packet.members.fate;
        outcome = fate == COPROTO_MUST_ACCEPT   ? LINE_TAKEN
                  : fate == COPROTO_MUST_REJECT ? LINE_REFUSED
                                                : LINE_OPEN;
    }
    coproto_packet_free(&packet);
    text_free(&bytes);
    text_free(&cause);
    return outcome;
}

char *own_script_line(const own_script *self, const char *target, const char *object) {
    text line = {0};
    own_type_add_packet(self->type, target, object, &line);
    return line.bytes;
}

static char *try_drawing(own_script *self) {
    char *object = example_of(self->type->content, &self->source);
    char *line = object != NULL ? own_script_line(self, "1", object) : NULL;
    if (line == NULL || own_script_outcome(line) != LINE_TAKEN) {
        free(object);
        object = NULL;
    }
    free(line);
    return object;
}

bool own_script_find_usual(own_script *self) {
    for (int i = 0; i < TRIES && self->usual == NULL; i++) {
        self->usual = try_drawing(self);
    }
    return self->usual != NULL;
}

char *own_script_draw(own_script *self) {
    char *object = try_drawing(self);
    return object != NULL ? object : string_printf("%s", self->usual);
}

void own_script_begin(own_script *self, const char *name, const char *title) {
    const coproto_descriptor *descriptor = &self->type->descriptor;
    text_printf(self->out, "%sscenario %s\ntitle  `%s` %s\nrules  %s\n", self->out->length > 0 ? "\n\n" : "",
                name, descriptor->name, title, coproto_rule_id(descriptor->rules.routing));
}

void own_script_send(own_script *self, const char *step, const char *target) {
    char *object = own_script_draw(self);
    text_printf(self->out, "%s ", step);
    own_type_add_packet(self->type, target, object, self->out);
    text_add_string(self->out, "\n");
    free(object);
}

void own_script_add_gets(const own_script *self, const char *who, text *out) {
    text_printf(out, own_script_audience(self) != COPROTO_TO_NOBODY ? "%s < $sent" : "", who);
}

void own_script_add_lacks(const own_script *self, const char *who, text *out) {
    text_printf(out, own_script_audience(self) != COPROTO_TO_NOBODY ? "%s !< {\"type\":\"%s\"}" : "", who,
                self->type->descriptor.name);
}

void own_script_join(own_script *self, const char *who) {
    text_printf(self->out, "join %s\n", who);
    if (own_script_audience(self) == COPROTO_TO_RELEVANT) {
        text_printf(
            self->out,
            "%s > {\"type\":\"transform\",\"cellId\":\"0000003C\",\"x\":0,\"y\":0,\"z\":$n,\"angleZ\":0}\n",
            who);
    }
}
