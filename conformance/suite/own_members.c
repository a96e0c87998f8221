#include "suite/own_members.h"

#include "shape/edges.h"
#include "shape/examples.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_NAME = 90, MOST_EDGES = 3000, MOST_SCRIPT_BYTES = 16 << 20 };

/* Takes the line, which is NULL if it is too long to be made. */
static void add_case(own_script *self, const char *name, char *line) {
    line_outcome outcome = line != NULL ? own_script_outcome(line) : LINE_TOO_LONG;
    text_printf(self->out, "case   %s", name);
    if (outcome == LINE_TOO_LONG) {
        text_add_string(self->out, " line='{}' check='' fits='require 0 > 0 else a relay may refuse a packet "
                                   "of that size for its length alone (FRM-14)'\n");
    } else {
        text_printf(self->out, " fits='' line='%s' check='", line);
        if (outcome != LINE_OPEN) {
            (outcome == LINE_TAKEN ? own_script_add_gets : own_script_add_lacks)(self, "bob", self->out);
        }
        text_add_string(self->out, "'\n");
    }
    free(line);
}

/* The judge sees to what becomes of the last packet, unless the relay has closed its sender, as it may. */
static void add_steps(own_script *self) {
    text_add_string(self->out, "$fits\n");
    own_script_join(self, "alice bob");
    text_add_string(self->out, "alice > $line\n$check\n");
    own_script_send(self, "alice ?>", "$bob");
}

static void add_case_with(own_script *self, const char *name, const char *member) {
    char *object = string_printf("{%s%s%s", member, self->usual[1] != '}' ? "," : "", self->usual + 1);
    add_case(self, name, own_script_line(self, "$bob", object));
    free(object);
}

static void write_extras(own_script *self) {
    own_script_begin(self, "extra", "arrives under its sender's id, whatever else it has");
    add_case_with(self, "forged-id", "\"playerId\":$bob");
    add_case_with(self, "unknown-id", "\"playerId\":77");
    add_case_with(self, "zero-id", "\"playerId\":0");
    add_case_with(self, "string-id", "\"playerId\":\"me\"");
    add_case_with(self, "server-time", "\"serverTime\":1234567.5");
    add_case_with(self, "unknown-member", "\"not in the schema\":{\"a\":[1,\"b\"]}");
    add_steps(self);
    if (self->type->descriptor.sender == COPROTO_SENT_BY_HOST) {
        own_script_begin(self, "claims-host", "from a client that only claims to be host is rejected");
        own_script_join(self, "alice bob carol");
        char *object =
            string_printf("{\"playerId\":$alice%s%s", self->usual[1] != '}' ? "," : "", self->usual + 1);
        text_add_string(self->out, "bob > ");
        own_type_add_packet(self->type, "$carol", object, self->out);
        text_add_string(self->out, "\n");
        own_script_add_lacks(self, "alice carol", self->out);
        text_add_string(self->out, "\n");
        free(object);
    }
}

static void write_bad_targets(own_script *self) {
    static const char *const TARGETS[][2] = {
        {"missing", NULL},        {"null", "null"},
        {"true", "true"},         {"in-quotes", "\"$bob\""},
        {"in-a-list", "[$bob]"},  {"zero", "0"},
        {"negative", "-$bob"},    {"fraction", "$bob.5"},
        {"with-point", "$bob.0"}, {"wraps-at-32-bits", "$($bob+4294967296)"}};
    own_script_begin(self, "bad-target", "needs an id as its target");
    for (size_t i = 0; i < COUNT_OF(TARGETS); i++) {
        add_case(self, TARGETS[i][0], own_script_line(self, TARGETS[i][1], self->usual));
    }
    add_steps(self);
}

/* A name that had to be changed gets a number, so that it stays its own. */
static char *case_name(const edge *each, size_t index) {
    char *name = string_printf("%.*s", LONGEST_NAME, each->name);
    bool is_changed = strlen(each->name) > LONGEST_NAME;
    const char *last_part = strrchr(name, '/');
    for (char *at = name; *at != '\0'; at++) {
        bool is_plain = isalnum((unsigned char)*at) || strchr("-_+/", *at) != NULL ||
                        (*at == '.' && last_part != NULL && at > last_part);
        is_changed |= !is_plain;
        *at = (char)(*at == '/' ? '.' : is_plain ? *at : '_');
    }
    char *numbered = string_printf(is_changed ? "%s+%zu" : "%s", name, index);
    free(name);
    return numbered;
}

static void write_edges(own_script *self) {
    edge_list edges = edges_of_object(self->type->content, &self->source);
    if (edges.count > 0) {
        own_script_begin(self, "members", "is taken if it fits its schema, and only then");
    }
    size_t written = 0;
    for (; written < edges.count && written < MOST_EDGES && self->out->length < MOST_SCRIPT_BYTES;
         written++) {
        const edge *each = &edges.items[written];
        char *name = case_name(each, written);
        add_case(self, name, each->value != NULL ? own_script_line(self, "$bob", each->value) : NULL);
        free(name);
    }
    if (written < edges.count) {
        text_printf(self->out,
                    "case   the-rest line='{}' check='' fits='require 0 > 0 else the schema is so large that "
                    "%zu of its cases are left out'\n",
                    edges.count - written);
    }
    if (edges.count > 0) {
        add_steps(self);
    }
    edges_free(&edges);
}

void own_members_write(own_script *self) {
    write_extras(self);
    if (own_script_audience(self) == COPROTO_TO_TARGET) {
        write_bad_targets(self);
    }
    write_edges(self);
}
