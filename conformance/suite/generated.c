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

scenario generated_outline(unsigned number) {
    variant_header header = kinds_describe(number);
    scenario outline = {.name = header.name.bytes,
                        .title = header.title.bytes,
                        .built_in = true,
                        .is_extra = header.is_extra,
                        .waiting = header.is_slow ? SCENARIO_SLOW : 0};
    char *ids = string_printf("%s", header.rules);
    char *rest = NULL;
    for (const char *id = strtok_r(ids, " ", &rest); id != NULL; id = strtok_r(NULL, " ", &rest)) {
        coproto_rule rule = coproto_rule_in_force(coproto_rule_find(id));
        rule_set_add(&outline.rules, rule);
        outline.first_rule = outline.first_rule == COPROTO_RULE_NONE ? rule : outline.first_rule;
    }
    free(ids);
    return outline;
}

static bool fill_in(scenario *outline, unsigned number, const coproto_limits *limits, text *error) {
    text script = {0};
    scenario_list read = {0};
    generated_write(number, limits, &script);
    char *file = string_printf("%s.session", outline->name);
    bool is_read = script_read_text(file, script.bytes, script.length, limits, &read, error);
    if (is_read) {
        scenario made = read.items[--read.count];
        made.built_in = made.is_generated = true;
        made.is_extra = outline->is_extra;
        /* Paced connections would pull apart what it brings together. */
        made.needs_addresses |= made.connections > limits->attempts_per_window;
        free(made.selector);
        made.selector = string_printf(" %s", made.name);
        scenario_free(outline);
        *outline = made;
    }
    scenario_list_free(&read);
    free(file);
    text_free(&script);
    return is_read;
}

bool generated_fill_in(scenario_list *scenarios, const coproto_limits *limits, text *error) {
    for (size_t i = 0; i < scenarios->count; i++) {
        scenario *each = &scenarios->items[i];
        unsigned number = 0;
        if (each->body == NULL && generated_find(each->name, &number) &&
            !fill_in(each, number, limits, error)) {
            return false;
        }
    }
    return true;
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
