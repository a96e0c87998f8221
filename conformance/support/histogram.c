#include "support/histogram.h"

#include <math.h>

#define BUCKETS_PER_DOUBLING 24.0

void histogram_add(histogram *self, coproto_time duration) {
    double bucket = duration > 1 ? ceil(log2((double)duration) * BUCKETS_PER_DOUBLING) : 0;
    self->counts[bucket < HISTOGRAM_BUCKETS ? (int)bucket : HISTOGRAM_BUCKETS - 1]++;
    self->total++;
}

coproto_time histogram_quantile(const histogram *self, double share) {
    uint64_t below = 0;
    for (int bucket = 0; bucket < HISTOGRAM_BUCKETS; bucket++) {
        below += self->counts[bucket];
        if (below > 0 && (double)below >= share * (double)self->total) {
            return (coproto_time)exp2(bucket / BUCKETS_PER_DOUBLING);
        }
    }
    return 0;
}
