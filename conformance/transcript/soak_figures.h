/* What a soak measured. Zeroed, there was none. */
#ifndef TRANSCRIPT_SOAK_FIGURES_H
#define TRANSCRIPT_SOAK_FIGURES_H

#include <coproto/limits.h>
#include <stddef.h>

typedef struct {
    size_t players;
    double rate; /* transforms a second that each really sent */
    uint64_t deliveries;
    coproto_time median_delay, high_delay; /* the latter is the 99th percentile */
} soak_figures;

#endif
