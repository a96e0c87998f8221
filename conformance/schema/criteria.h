/* What a packet is held to. `validate` and `schema` take the same options for it. */
#ifndef SCHEMA_CRITERIA_H
#define SCHEMA_CRITERIA_H

#include <coproto/packet.h>
#include <string.h>

typedef struct {
    coproto_direction from;
    bool strict;
} criteria;

#define CRITERIA_BAD_SENDER "--from takes 'client' or 'relay', not '%s'"

/* Takes the value of --from, or NULL if there was none. */
static inline bool criteria_set_sender(criteria *held_to, const char *word) {
    if (word == NULL) {
        held_to->from = COPROTO_FROM_EITHER;
        return true;
    }
    held_to->from = strcmp(word, "client") == 0 ? COPROTO_FROM_CLIENT : COPROTO_FROM_RELAY;
    return held_to->from == COPROTO_FROM_CLIENT || strcmp(word, "relay") == 0;
}

/* Whether a finding under this rule makes the packet invalid. */
static inline bool criteria_fail_on(criteria held_to, coproto_rule rule) {
    return coproto_rule_level(rule) >= (held_to.strict ? COPROTO_SHOULD : COPROTO_MUST);
}

#endif
