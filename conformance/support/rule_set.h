/* A set of rules. Zeroed, it is empty. */
#ifndef SUPPORT_RULE_SET_H
#define SUPPORT_RULE_SET_H

#include <coproto/rules.h>
#include <stdint.h>

typedef struct {
    uint64_t words[(COPROTO_RULE_LIMIT + 63) / 64];
} rule_set;

#define FOR_EACH_RULE(rule)                                                                                  \
    for (coproto_rule rule = COPROTO_RULE_NONE + 1; (rule) < coproto_rule_end(); (rule)++)

static inline void rule_set_add(rule_set *set, coproto_rule rule) {
    set->words[rule / 64] |= UINT64_C(1) << (rule % 64);
}

static inline bool rule_set_has(const rule_set *set, coproto_rule rule) {
    return (set->words[rule / 64] >> (rule % 64) & 1) != 0;
}

static inline bool rule_set_has_trait(const rule_set *set, coproto_rule_trait trait) {
    FOR_EACH_RULE(rule) {
        if (rule_set_has(set, rule) && coproto_rule_has(rule, trait)) {
            return true;
        }
    }
    return false;
}

static inline void rule_set_merge(rule_set *set, const rule_set *other) {
    for (unsigned i = 0; i < sizeof set->words / sizeof *set->words; i++) {
        set->words[i] |= other->words[i];
    }
}

static inline bool rule_set_overlaps(const rule_set *set, const rule_set *other) {
    uint64_t common = 0;
    for (unsigned i = 0; i < sizeof set->words / sizeof *set->words; i++) {
        common |= set->words[i] & other->words[i];
    }
    return common != 0;
}

static inline bool rule_set_is_empty(const rule_set *set) {
    return !rule_set_overlaps(set, set);
}

static inline rule_set rule_set_of(coproto_rule rule) {
    rule_set set = {0};
    rule_set_add(&set, rule);
    return set;
}

#endif
