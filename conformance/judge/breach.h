/* What the judge saw that no rule allows: its symptoms, and the rules whose breach would look like that. */
#ifndef JUDGE_BREACH_H
#define JUDGE_BREACH_H

#include "support/memory.h"
#include "support/rule_set.h"
#include "transcript/symptom.h"

#include <coproto/packet.h>

typedef struct {
    symptom_set symptoms; /* 0: all is well */
    coproto_rule likeliest;
    rule_set suspects;
    const char *fault; /* follows the name of the client where it showed; @ stands for the other one */
    const coproto_record *entry; /* the NPC entry that it is about, or NULL */
} breach;

#define NO_BREACH ((breach){0})

/* The suspects come likeliest first, and NONE is passed over. */
#define BREACH(symptoms, fault, ...)                                                                         \
    breach_of(symptoms, fault, (const coproto_rule[]){__VA_ARGS__},                                          \
              COUNT_OF(((const coproto_rule[]){__VA_ARGS__})))

static inline coproto_rule rule_if(bool applies, coproto_rule rule) {
    return applies ? rule : COPROTO_RULE_NONE;
}

static inline symptom_set symptom_if(bool applies, symptom_set symptoms) {
    return applies ? symptoms : 0;
}

/* Adds a suspect that is less likely than those that it has. */
static inline void breach_suspect(breach *broken, coproto_rule rule) {
    if (rule != COPROTO_RULE_NONE) {
        rule = coproto_rule_in_force(rule);
        rule_set_add(&broken->suspects, rule);
        broken->likeliest = broken->likeliest != COPROTO_RULE_NONE ? broken->likeliest : rule;
    }
}

/* Adds one that is likelier. */
static inline void breach_suspect_first(breach *broken, coproto_rule rule) {
    breach_suspect(broken, rule);
    broken->likeliest = rule != COPROTO_RULE_NONE ? coproto_rule_in_force(rule) : broken->likeliest;
}

/* With no suspect, there is no breach. */
static inline breach breach_of(symptom_set symptoms, const char *fault, const coproto_rule *rules,
                               size_t count) {
    breach broken = {.fault = fault};
    for (size_t i = 0; i < count; i++) {
        breach_suspect(&broken, rules[i]);
    }
    broken.symptoms = broken.likeliest != COPROTO_RULE_NONE ? symptoms : 0;
    return broken;
}

static inline bool is_breach(breach broken) {
    return broken.symptoms != 0;
}

static inline bool breaks_must(breach broken) {
    return is_breach(broken) && coproto_rule_level(broken.likeliest) == COPROTO_MUST;
}

#endif
