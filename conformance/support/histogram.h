/* Durations, counted in steps of about 3%. Zeroed, it is empty. */
#ifndef SUPPORT_HISTOGRAM_H
#define SUPPORT_HISTOGRAM_H

#include <coproto/limits.h>

enum { HISTOGRAM_BUCKETS = 1024 };

typedef struct {
    uint64_t total;
    uint64_t counts[HISTOGRAM_BUCKETS];
} histogram;

void histogram_add(histogram *self, coproto_time duration);
/* The least duration that `share` of them do not exceed; 0 if it is empty. */
coproto_time histogram_quantile(const histogram *self, double share);

#endif
