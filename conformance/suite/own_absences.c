#include "suite/own_absences.h"

#include "shape/examples.h"

#include <coproto/json.h>
#include <stdlib.h>
#include <string.h>

enum { DRAWS = 24 };

/* A relay may fill in a default, so only a value that is too rare to be one shows anything. */
static bool has_many_values(own_script *self, const char *name) {
    char *values[DRAWS];
    bool all_differ = true;
    for (size_t i = 0; i < DRAWS; i++) {
        values[i] = example_of(shape_of_member(self->type->content, name), &self->source);
        all_differ &= values[i] != NULL;
        for (size_t k = 0; all_differ && k < i; k++) {
            all_differ = strcmp(values[k], values[i]) != 0;
        }
    }
    for (size_t i = 0; i < DRAWS; i++) {
        free(values[i]);
    }
    return all_differ;
}

static char *line_without(const own_script *self, const cJSON *object, const char *name) {
    cJSON *rest = cJSON_Duplicate(object, true);
    memory_require(rest != NULL);
    cJSON_DeleteItemFromObjectCaseSensitive(rest, name);
    text members = {0};
    example_add_tree(&members, rest);
    char *line = own_script_line(self, "$bob", members.bytes);
    text_free(&members);
    cJSON_Delete(rest);
    return line;
}

static void add_case(own_script *self, const cJSON *object, const cJSON *member, text *cases) {
    char *line = line_without(self, object, member->string);
    if (strchr(member->string, ':') == NULL && own_script_outcome(line) == LINE_TAKEN &&
        has_many_values(self, member->string)) {
        text_printf(cases, "case   %s line='%s' earlier='\"%s\":", member->string, line, member->string);
        example_add_tree(cases, member);
        text_add_string(cases, "'\n");
    }
    free(line);
}

void own_absences_write(own_script *self) {
    coproto_json usual;
    text cases = {0};
    memory_require(coproto_json_read(self->usual, strlen(self->usual), &usual));
    for (const cJSON *member = usual.tree->child; member != NULL; member = member->next) {
        add_case(self, usual.tree, member, &cases);
    }
    if (cases.length > 0 && own_script_audience(self) != COPROTO_TO_NOBODY) {
        own_script_begin(self, "left-out", "has no member of an earlier one");
        text_add_string(self->out, cases.bytes);
        own_script_join(self, "alice bob");
        text_add_string(self->out, "alice > ");
        own_type_add_packet(self->type, "$bob", self->usual, self->out);
        text_printf(self->out,
                    "\nbob < $sent\nalice > $line\nbob !< {\"type\":\"%s\",$earlier}\nbob < $sent\n",
                    self->type->descriptor.name);
    }
    text_free(&cases);
    cJSON_Delete(usual.tree);
}
