#include "suite/generated.h"

#include "support/hash.h"

#include <stdlib.h>
#include <string.h>

session generated_session(unsigned number, const coproto_limits *limits, const char **unfit) {
    variant_header header = kinds_describe(number);
    session made = kinds_build(number, hash_of(header.name.bytes, header.name.length), limits, unfit);
    variant_header_free(&header);
    return made;
}

void generated_write(unsigned number, const coproto_limits *limits, text *script) {
    const char *unfit = NULL;
    variant_header header = kinds_describe(number);
    session made = generated_session(number, limits, &unfit);
    text_printf(script, "title  %s\nrules  %s\n\n", header.title.bytes, header.rules);
    if (unfit != NULL) {
        text_printf(script, "require 0 > 0 else %s\n", unfit);
    }
    session_write(&made, script, NULL);
    session_free(&made);
    variant_header_free(&header);
}

bool generated_read(unsigned number, const coproto_limits *limits, scenario_list *out, text *error) {
    variant_header header = kinds_describe(number);
    text script = {0};
    generated_write(number, limits, &script);
    char *file = string_printf("%s.session", header.name.bytes);
    bool read = script_read_text(file, script.bytes, script.length, limits, out, error);
    if (read) {
        scenario *made = &out->items[out->count - 1];
        made->built_in = true;
        made->is_extra = header.is_extra;
        /* Paced connections would pull apart what it brings together. */
        made->needs_addresses |= made->connections > limits->attempts_per_window;
        free(made->selector);
        made->selector = string_printf(" %s", made->name);
    }
    free(file);
    text_free(&script);
    variant_header_free(&header);
    return read;
}

bool generated_find(const char *name, unsigned *number) {
    bool found = false;
    for (unsigned each = 0; !found && each < kinds_count(); each++) {
        variant_header header = kinds_describe(each);
        found = strcmp(header.name.bytes, name) == 0;
        *number = each;
        variant_header_free(&header);
    }
    return found;
}
