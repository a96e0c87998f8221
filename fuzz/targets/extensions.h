/* A target that is built with WITH_EXTENSIONS runs under the protocol's extensions. */
#ifndef TARGETS_EXTENSIONS_H
#define TARGETS_EXTENSIONS_H

#include <coproto/extensions.h>

/* Under all of them, unless the input starts with a capital letter, whose low bits then pick some. */
static inline void use_extensions_for(const uint8_t *data, size_t size) {
    coproto_extension_set picked = size > 0 && data[0] >= 'A' && data[0] <= '_' ? data[0] - 'A' + 1U : ~0U;
    coproto_extension_set chosen = 0;
    const coproto_extension *each = NULL;
    for (size_t number = 0; (each = coproto_extension_at(number)) != NULL; number++) {
        if ((picked >> number & WITH_EXTENSIONS) != 0) {
            chosen |= 1U << number | (each->needs != NULL ? coproto_extension_named(each->needs) : 0);
        }
    }
    if (chosen != coproto_extensions_in_use()) {
        coproto_use_extensions(chosen);
    }
}

#endif
