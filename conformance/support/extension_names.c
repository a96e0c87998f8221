#include "support/extension_names.h"

bool extension_find(const char *name, coproto_extension_set *found, text *cause) {
    *found = coproto_extension_named(name);
    if (*found == 0) {
        text_printf(cause, "unknown extension `%.60s`; put spaces between any of", name);
        for (size_t i = 0; coproto_extension_at(i) != NULL; i++) {
            text_printf(cause, " %s", coproto_extension_at(i)->name);
        }
    }
    return *found != 0;
}

bool extension_allows_rule(coproto_rule *rule, text *cause) {
    if (coproto_rule_in_force(*rule) == COPROTO_RULE_NONE) {
        text_printf(cause, "%s is a rule of an extension; give --profile, with `extensions = ",
                    coproto_rule_id(*rule));
        extension_add_names(coproto_extension_of_rule(*rule), cause);
        return refuse(cause, "`");
    }
    *rule = coproto_rule_in_force(*rule);
    return true;
}

void extension_add_names(coproto_extension_set named, text *out) {
    const char *separator = "";
    COPROTO_FOR_EACH_EXTENSION(number, named) {
        text_printf(out, "%s%s", separator, coproto_extension_at(number)->name);
        separator = " ";
    }
}
