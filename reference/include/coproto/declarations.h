/* A relay's own rules and packet types, added while the program runs. They hold for the whole process, so
 * make and forget them only while no other thread uses this library. Nothing that is passed in is copied. */
#ifndef COPROTO_DECLARATIONS_H
#define COPROTO_DECLARATIONS_H

#include "coproto/descriptor.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The id is in upper case, and is no other rule's. COPROTO_RULE_NONE if there is no room for another. */
coproto_rule coproto_declare_rule(const char *id, coproto_level level, const char *text);
/* The name is no other type's. COPROTO_UNKNOWN_TYPE if there is no room for another. */
coproto_type coproto_declare_type(const coproto_descriptor *descriptor);
/* For a relay that wants more in a client's `hello` than the rules do. */
void coproto_declare_hello(coproto_appraiser *appraise);
/* And the extensions. */
void coproto_forget_declarations(void);

#ifdef __cplusplus
}
#endif
#endif
