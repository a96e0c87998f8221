#include "coproto/rules.h"

#include <ctype.h>

static const struct {
    const char *id;
    coproto_level level;
    unsigned traits;
    const char *text;
} RULES[COPROTO_RULE_COUNT] = {
#define COPROTO_RULE(topic, number, level, traits, text)                                                     \
    [COPROTO_##topic##_##number] = {#topic "-" #number, COPROTO_##level, traits, text},
#include "coproto/rules.def"
#undef COPROTO_RULE
};

const char *coproto_rule_id(coproto_rule rule) {
    return RULES[rule].id;
}

coproto_level coproto_rule_level(coproto_rule rule) {
    return RULES[rule].level;
}

const char *coproto_rule_text(coproto_rule rule) {
    return RULES[rule].text;
}

bool coproto_rule_has(coproto_rule rule, coproto_rule_trait trait) {
    return (RULES[rule].traits & (unsigned)trait) != 0;
}

bool coproto_rule_binds_relay(coproto_rule rule) {
    return RULES[rule].level != COPROTO_OPEN && !coproto_rule_has(rule, COPROTO_BINDS_CLIENTS);
}

coproto_rule coproto_rule_find(const char *id) {
    for (int rule = COPROTO_RULE_NONE + 1; rule < COPROTO_RULE_COUNT; rule++) {
        const char *known = RULES[rule].id;
        const char *given = id;
        while (*known != '\0' && toupper((unsigned char)*given) == *known) {
            known++;
            given++;
        }
        if (*known == '\0' && *given == '\0') {
            return (coproto_rule)rule;
        }
    }
    return COPROTO_RULE_NONE;
}

const char *coproto_level_name(coproto_level level) {
    static const char *const NAMES[] = {"OPEN", "SHOULD", "MUST"};
    return NAMES[level];
}
