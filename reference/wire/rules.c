#include "declared.h"

#include <ctype.h>
#include <string.h>

typedef struct {
    const char *id;
    coproto_level level;
    unsigned traits;
    const char *text;
} rule_row;

static const rule_row BUILT_IN[COPROTO_RULE_COUNT] = {
#define COPROTO_RULE(topic, number, level, traits, text)                                                     \
    [COPROTO_##topic##_##number] = {#topic "-" #number, COPROTO_##level, traits, text},
#include "coproto/rules.def"
#undef COPROTO_RULE
};

static rule_row declared[COPROTO_MAX_DECLARED_RULES];
static unsigned declared_count;

/* NONE where the table's own word stands. */
static coproto_rule put_in_place[COPROTO_RULE_COUNT];

static const rule_row *row_of(coproto_rule rule) {
    return rule < COPROTO_RULE_COUNT ? &BUILT_IN[rule] : &declared[rule - COPROTO_RULE_COUNT];
}

coproto_rule coproto_rule_end(void) {
    return (coproto_rule)(COPROTO_RULE_COUNT + declared_count);
}

coproto_rule coproto_declare_rule(const char *id, coproto_level level, const char *text) {
    if (declared_count == COPROTO_MAX_DECLARED_RULES) {
        return COPROTO_RULE_NONE;
    }
    declared[declared_count] = (rule_row){.id = id, .level = level, .text = text};
    return (coproto_rule)(COPROTO_RULE_COUNT + declared_count++);
}

void coproto_forget_rules(void) {
    declared_count = 0;
    memset(put_in_place, 0, sizeof put_in_place);
}

void coproto_put_in_force(coproto_rule rule, coproto_rule in_place_of) {
    put_in_place[in_place_of] = rule;
}

coproto_rule coproto_rule_in_force(coproto_rule rule) {
    if (rule >= COPROTO_RULE_COUNT) {
        return rule;
    }
    bool stands = put_in_place[rule] == COPROTO_RULE_NONE && !coproto_rule_has(rule, COPROTO_OF_EXTENSION);
    return stands ? rule : put_in_place[rule];
}

const char *coproto_rule_id(coproto_rule rule) {
    return row_of(rule)->id;
}

coproto_level coproto_rule_level(coproto_rule rule) {
    return row_of(rule)->level;
}

const char *coproto_rule_text(coproto_rule rule) {
    return row_of(rule)->text;
}

bool coproto_rule_has(coproto_rule rule, coproto_rule_trait trait) {
    return (row_of(rule)->traits & (unsigned)trait) != 0;
}

bool coproto_rule_binds_relay(coproto_rule rule) {
    return row_of(rule)->level != COPROTO_OPEN && !coproto_rule_has(rule, COPROTO_BINDS_CLIENTS);
}

bool coproto_rule_applies(coproto_rule rule, coproto_transport transport) {
    return !coproto_rule_has(rule, transport == COPROTO_STREAM ? COPROTO_OF_MESSAGES : COPROTO_OF_STREAM);
}

coproto_rule coproto_rule_find(const char *id) {
    for (coproto_rule rule = COPROTO_RULE_NONE + 1; rule < coproto_rule_end(); rule++) {
        const char *known = row_of(rule)->id;
        const char *given = id;
        while (*known != '\0' && toupper((unsigned char)*given) == *known) {
            known++;
            given++;
        }
        if (*known == '\0' && *given == '\0') {
            return rule;
        }
    }
    return COPROTO_RULE_NONE;
}

const char *coproto_level_name(coproto_level level) {
    static const char *const NAMES[] = {"OPEN", "SHOULD", "MUST"};
    return NAMES[level];
}
