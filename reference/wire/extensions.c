#include "amendments.h"
#include "declared.h"

#include <string.h>

static const coproto_extension *const EXTENSIONS[] = {
#define EXTENSION(name) &coproto_##name,
#include "../../extensions/list.def"
#undef EXTENSION
    NULL};

enum { EXTENSION_COUNT = sizeof EXTENSIONS / sizeof(coproto_extension *) - 1 };
_Static_assert((int)EXTENSION_COUNT <= (int)COPROTO_MAX_EXTENSIONS, "raise COPROTO_MAX_EXTENSIONS");

static coproto_extension_set in_use;

const coproto_extension *coproto_extension_at(size_t number) {
    return number < EXTENSION_COUNT ? EXTENSIONS[number] : NULL;
}

coproto_extension_set coproto_extension_named(const char *name) {
    coproto_extension_set found = 0;
    for (size_t i = 0; EXTENSIONS[i] != NULL; i++) {
        found |= (coproto_extension_set)(strcmp(name, EXTENSIONS[i]->name) == 0) << i;
    }
    return found;
}

coproto_extension_set coproto_extension_of_rule(coproto_rule rule) {
    coproto_extension_set found = 0;
    for (size_t i = 0; coproto_rule_has(rule, COPROTO_OF_EXTENSION) && EXTENSIONS[i] != NULL; i++) {
        const char *topic = EXTENSIONS[i]->topic;
        found |= (coproto_extension_set)(strncmp(coproto_rule_id(rule), topic, strlen(topic)) == 0) << i;
    }
    return found;
}

void coproto_use_extensions(coproto_extension_set chosen) {
    coproto_forget_declarations();
    in_use = chosen;
    for (coproto_rule rule = COPROTO_RULE_NONE + 1; rule < COPROTO_RULE_COUNT; rule++) {
        if ((coproto_extension_of_rule(rule) & chosen) != 0) {
            coproto_put_in_force(rule, rule);
        }
    }
    COPROTO_FOR_EACH_EXTENSION(number, chosen) {
        for (size_t i = 0; i < COPROTO_MAX_REPLACED_RULES; i++) {
            coproto_put_in_force(EXTENSIONS[number]->replaces[i].successor,
                                 EXTENSIONS[number]->replaces[i].base);
        }
        EXTENSIONS[number]->describe();
    }
}

coproto_extension_set coproto_extensions_in_use(void) {
    return in_use;
}

void coproto_forget_declarations(void) {
    in_use = 0;
    coproto_forget_amendments();
    coproto_forget_types();
    coproto_forget_rules();
}
