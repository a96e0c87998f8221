#include "dialect/dialect.h"

#include "dialect/hello.h"
#include "dialect/own_rules.h"
#include "dialect/packets_file.h"

#include <coproto/declarations.h>
#include <coproto/extensions.h>

bool dialect_changes_packets(void) {
    return hello_is_declared() || (int)coproto_type_end() > COPROTO_FIRST_DECLARED_TYPE ||
           coproto_extensions_in_use() != 0;
}

void dialect_forget(void) {
    coproto_forget_declarations();
    hello_forget();
    packets_file_forget();
    own_rules_free();
}
