#include "declared.h"

enum { MOST_TYPES = COPROTO_TYPE_LIMIT - COPROTO_FIRST_DECLARED_TYPE };

static const coproto_descriptor *declared_types[MOST_TYPES];
static unsigned declared_count;
static coproto_appraiser *hello_appraiser;

coproto_type coproto_type_end(void) {
    return (coproto_type)(COPROTO_FIRST_DECLARED_TYPE + declared_count);
}

coproto_type coproto_declare_type(const coproto_descriptor *descriptor) {
    if (declared_count == MOST_TYPES) {
        return COPROTO_UNKNOWN_TYPE;
    }
    declared_types[declared_count] = descriptor;
    return (coproto_type)(COPROTO_FIRST_DECLARED_TYPE + declared_count++);
}

const coproto_descriptor *coproto_describe_declared(coproto_type type) {
    unsigned index = (unsigned)type - COPROTO_FIRST_DECLARED_TYPE;
    return index < declared_count ? declared_types[index] : &coproto_unknown_descriptor;
}

void coproto_declare_hello(coproto_appraiser *appraise) {
    hello_appraiser = appraise;
}

coproto_appraiser *coproto_appraiser_of(coproto_type type) {
    return type == COPROTO_HELLO ? hello_appraiser : coproto_describe(type)->appraise;
}

void coproto_forget_types(void) {
    declared_count = 0;
    hello_appraiser = NULL;
}
