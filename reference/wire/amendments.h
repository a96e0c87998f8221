/* What an extension's `describe` changes the descriptors with. The built-in tables stay as they are. */
#ifndef COPROTO_WIRE_AMENDMENTS_H
#define COPROTO_WIRE_AMENDMENTS_H

#include "coproto/extensions.h"

#define EXTENSION(name) extern const coproto_extension coproto_##name;
#include "../../extensions/list.def"
#undef EXTENSION

/* The descriptor that is in use from now on, to be changed. The type is built in, or an extension's. */
coproto_descriptor *coproto_amend(coproto_type type);
coproto_descriptor *coproto_amend_entries(coproto_descriptor *amended);
/* It has the sender's and the audience's fields of `outline`, and no member yet. */
coproto_descriptor *coproto_add_type(coproto_descriptor outline);

/* A field with a `name` is a new member, and gets its number here. */
void coproto_add_fields(coproto_descriptor *amended, const coproto_field *fields, size_t count);
#define ADD_FIELDS(amended, list) coproto_add_fields(amended, list, sizeof(list) / sizeof *(list))
/* NULL if it has no such member. */
coproto_field *coproto_amend_field(coproto_descriptor *amended, const char *name);
coproto_check *coproto_amend_check(const coproto_check **amended);

void coproto_forget_amendments(void);

#endif
