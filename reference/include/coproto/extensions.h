/* The protocol's extensions. Each adds rules and types, and amends the descriptors of others. Like the
 * declarations, they hold for the whole process, until coproto_forget_declarations. */
#ifndef COPROTO_EXTENSIONS_H
#define COPROTO_EXTENSIONS_H

#include "coproto/descriptor.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Bit n stands for coproto_extension_at(n). */
typedef uint32_t coproto_extension_set;

enum { COPROTO_MAX_EXTENSIONS = 8, COPROTO_MAX_REPLACED_RULES = 4 };

typedef struct {
    const char *name;
    const char *topic;   /* what its rules' ids begin with */
    const char *summary; /* Markdown that goes before its rules: their terms and tables, and what is open */
    const char *needs;   /* the name of another, or NULL */
    /* A relay that sends this type, with this member if one is given, probably has the extension. */
    const char *sign_type, *sign_member;
    struct {
        coproto_rule base, successor;
    } replaces[COPROTO_MAX_REPLACED_RULES];
    void (*describe)(void);
} coproto_extension;

/* NULL past the last. */
const coproto_extension *coproto_extension_at(size_t number);
/* The set that has only that one. Empty if there is none of the name, or for a rule of the base protocol. */
coproto_extension_set coproto_extension_named(const char *name);
coproto_extension_set coproto_extension_of_rule(coproto_rule rule);
/* Call it before any declaration, and before making a relay. The set has all that its members need. */
void coproto_use_extensions(coproto_extension_set chosen);
coproto_extension_set coproto_extensions_in_use(void);

#define COPROTO_FOR_EACH_EXTENSION(number, set)                                                              \
    for (size_t number = 0; (set) >> (number) != 0; (number)++)                                              \
        if (((set) >> (number)&1) != 0)

#ifdef __cplusplus
}
#endif
#endif
