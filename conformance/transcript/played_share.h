#ifndef TRANSCRIPT_PLAYED_SHARE_H
#define TRANSCRIPT_PLAYED_SHARE_H

#include <coproto/limits.h>

/* How much of a capture a replay got through, by the capture's clock. */
typedef struct {
    coproto_time played, length;
    bool is_known;
} played_share;

static inline int played_percent(played_share share) {
    return share.played >= share.length ? 100 : (int)(100.0 * (double)share.played / (double)share.length);
}

#endif
