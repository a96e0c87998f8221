#include "run/prerequisites.h"

#include "dialect/hello.h"
#include "run/address_check.h"

#include <stdlib.h>
#include <string.h>

#define HANDSHAKE_CASE "basics/1-handshake"
#define MESSAGE_CASE "basics/0-message"

static bool is_built_in(const scenario *candidate, const void *unused) {
    (void)unused;
    return candidate->built_in;
}

static bool sends_type(const scenario *candidate, const void *types) {
    return candidate->built_in && (candidate->types_sent & *(const unsigned *)types) != 0;
}

void skip_if_none_can_join(worker *self, const scenario *played, const finding *must) {
    bool is_first_contact = strcmp(played->name, ADDRESS_CASE) == 0 ||
                            strcmp(played->name, HANDSHAKE_CASE) == 0 ||
                            strcmp(played->name, MESSAGE_CASE) == 0;
    if (must->rule == COPROTO_LIM_9) {
        worker_skip(
            self, is_built_in, NULL,
            "the relay counts all addresses as one; if it is behind a port mapping, use --one-address");
    } else if (is_first_contact && (rule_set_has(&must->suspects, COPROTO_SES_1) ||
                                    coproto_rule_has(must->rule, COPROTO_NEEDED_TO_JOIN))) {
        bool may_want_more = must->rule == COPROTO_SES_2 && !hello_is_declared();
        char *reason = string_printf(
            "%s failed%s", played->name,
            may_want_more ? "; if the relay wants more in `hello`, such as a password, give that in a profile"
                          : "");
        worker_skip(self, is_built_in, NULL, reason);
        free(reason);
    }
}

void skip_senders_of(worker *self, unsigned types) {
    worker_skip(self, sends_type, &types, "the basic scenarios got no packet of a type that it needs");
}
