#ifndef DIALECT_APPRAISAL_H
#define DIALECT_APPRAISAL_H

#include <coproto/descriptor.h>

/* Holds a packet of a declared type to its schema. */
coproto_appraiser appraise_own_packet;

#endif
