/* Numbers that stand for JSON values in a record. */
#ifndef COPROTO_WIRE_DIGEST_H
#define COPROTO_WIRE_DIGEST_H

#include "coproto/descriptor.h"

/* Equal for values that are unchanged in the rules' sense, whatever the order of their members. */
uint64_t coproto_digest(const struct cJSON *value);
/* Of two things, in this order. */
uint64_t coproto_digest_pair(uint64_t first, uint64_t second);

coproto_tree_reading coproto_tree_taken(coproto_form form, uint64_t digest);

static inline coproto_tree_reading coproto_tree_refused(const char *message) {
    return (coproto_tree_reading){.form = COPROTO_FORM_WRONG_KIND, .message = message};
}

#endif
