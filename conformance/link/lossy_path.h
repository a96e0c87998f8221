/* One direction of a simulated connection of messages. An unreliable message may be lost, be late, or
 * overtake others. All else is sent again until it arrives, and arrives in order. */
#ifndef LINK_LOSSY_PATH_H
#define LINK_LOSSY_PATH_H

#include "link/link.h"
#include "support/random.h"

typedef enum { PARCEL_OPEN, PARCEL_MESSAGE, PARCEL_CLOSE, PARCEL_RESET } parcel_kind;

typedef struct {
    parcel_kind kind;
    coproto_delivery delivery;
    const char *bytes;
    size_t length;
    coproto_time sent, due;
} parcel;

/* Set the first two members, and zero the rest. */
typedef struct {
    const network_conditions *network;
    random_source *random;
    LIST(parcel) parcels; /* by rising `due` */
    size_t taken;
    size_t bytes;
    coproto_time opens_at, last_reliable_due;
} lossy_path;

/* Copies its bytes, and sets when it is due. A reset does not wait for the messages before it. */
void lossy_path_put(lossy_path *self, parcel sent);
/* When the next is due, or COPROTO_NEVER. */
coproto_time lossy_path_due(const lossy_path *self);
/* There must be one. The caller frees its bytes. */
parcel lossy_path_take(lossy_path *self);
void lossy_path_free(lossy_path *self);

#endif
