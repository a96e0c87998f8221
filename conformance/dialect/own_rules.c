#include "dialect/own_rules.h"

#include "support/memory.h"

#include <coproto/declarations.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_ID = 32 };

static LIST(char *) kept_strings;

static const char *kept_copy(const char *string) {
    return LIST_ADD(kept_strings, string_printf("%s", string));
}

/* The hyphen and the capitals keep an id apart from the names of scenarios. */
static bool is_id(const char *id) {
    size_t length = strspn(id, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_");
    return isupper((unsigned char)*id) && id[length] == '\0' && length <= LONGEST_ID &&
           strchr(id, '-') != NULL;
}

static coproto_rule define_clean(const char *id, coproto_level level, const char *wording, text *cause) {
    coproto_rule rule = coproto_rule_find(id);
    if (rule == COPROTO_RULE_NONE) {
        rule = coproto_declare_rule(kept_copy(id), level, kept_copy(wording));
        text_printf(cause, rule == COPROTO_RULE_NONE ? "there can be at most %d rules of your own" : "",
                    COPROTO_MAX_DECLARED_RULES);
    } else if (rule < COPROTO_RULE_COUNT || coproto_rule_level(rule) != level ||
               strcmp(coproto_rule_text(rule), wording) != 0) {
        text_printf(cause,
                    rule < COPROTO_RULE_COUNT ? "%s is a rule of the protocol; choose another id"
                                              : "%s is already defined, in other words",
                    id);
        return COPROTO_RULE_NONE;
    }
    return rule;
}

coproto_rule own_rule_define(const char *id, coproto_level level, const char *wording, text *cause) {
    if (!is_id(id)) {
        text_printf(
            cause,
            "`%.60s` is no rule id: write one like CHAT-1, with a hyphen and up to %d capitals and digits",
            id, LONGEST_ID);
        return COPROTO_RULE_NONE;
    }
    text clean = {0};
    text_add_escaped(&clean, wording, strlen(wording));
    coproto_rule rule = define_clean(id, level, text_string(&clean), cause);
    text_free(&clean);
    return rule;
}

void own_rules_free(void) {
    while (kept_strings.count > 0) {
        free(kept_strings.items[--kept_strings.count]);
    }
}
