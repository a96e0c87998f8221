#include "suite/own_types.h"

#include "suite/own_absences.h"
#include "suite/own_members.h"
#include "suite/own_routes.h"
#include "support/hash.h"

#include <stdlib.h>
#include <string.h>

void own_types_write(coproto_type type, text *script) {
    const char *name = coproto_type_name(type);
    own_script self = {.type = own_type_of(type), .source = {hash_of(name, strlen(name))}, .out = script};
    if (own_script_find_usual(&self)) {
        own_routes_write(&self);
        own_members_write(&self);
        own_absences_write(&self);
    } else {
        own_script_begin(&self, "audience", "reaches those that it should");
        text_printf(script,
                    "require 0 > 0 else no `%s` could be made that fits its schema and a line; a script of "
                    "your own can send one\n",
                    name);
    }
    free(self.usual);
}

bool own_types_read(const coproto_limits *limits, scenario_list *out, text *error) {
    size_t first = out->count;
    bool is_read = true;
    COPROTO_FOR_EACH_TYPE(type) {
        if (!is_read || !coproto_is_declared(type)) {
            continue;
        }
        text script = {0};
        own_types_write(type, &script);
        char *file = string_printf(OWN_TYPES_FOLDER "%s.session", coproto_type_name(type));
        is_read = script_read_text(file, script.bytes, script.length, limits, out, error);
        free(file);
        text_free(&script);
    }
    for (scenario *made = out->items + first; made < out->items + out->count; made++) {
        made->built_in = true;
        free(made->selector);
        made->selector = string_printf(" %s", made->name);
    }
    return is_read;
}
