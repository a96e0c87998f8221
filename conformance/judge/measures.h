/* Distances and durations against their bounds, allowing for the ways in which relays reckon. */
#ifndef JUDGE_MEASURES_H
#define JUDGE_MEASURES_H

#include "judge/model.h"

#include <float.h>
#include <math.h>

typedef struct {
    double x, y, z;
} point;

static inline point point_of(const coproto_record *members) {
    return (point){members->value[COPROTO_X], members->value[COPROTO_Y], members->value[COPROTO_Z]};
}

static inline bool is_float(double value) {
    return fabs(value) < FLT_MAX && (double)(float)value == value;
}

/* The range is inclusive. A relay may reckon in 32-bit floats, so near it only exact sums decide. */
static inline certainty within_range(double range, point a, point b) {
    double dx = a.x - b.x;
    double dy = a.y - b.y;
    double dz = a.z - b.z;
    double distance = sqrt(dx * dx + dy * dy + dz * dz);
    double margin = 4 * FLT_EPSILON * (range + fabs(a.x) + fabs(a.y) + fabs(a.z));
    if (fabs(distance - range) > margin) {
        return distance < range ? YES : NO;
    }
    bool exact_inputs =
        is_float(a.x) && is_float(a.y) && is_float(a.z) && is_float(b.x) && is_float(b.y) && is_float(b.z);
    if (exact_inputs && distance == range && (dx != 0) + (dy != 0) + (dz != 0) <= 1) {
        return YES;
    }
    if (exact_inputs && fabs(distance - range) > 4 * FLT_EPSILON * range) {
        return distance < range ? YES : NO;
    }
    return MAYBE;
}

/* When the relay can have handled the line. */
static inline time_span handling_of(const sent_line *sent) {
    bool is_shown = sent->witnessed && !sent->has_twin;
    return (time_span){sent->sent, is_shown ? earlier(sent->done, sent->witnessed_at) : sent->done};
}

/* The least and the most that can lie between two moments, on the relay's clock. */
static inline time_span time_between(time_span first, time_span second, coproto_time slack) {
    return (time_span){later(0, second.earliest - first.latest - slack),
                       second.latest - first.earliest + slack};
}

static inline certainty lasts_at_least(time_span duration, coproto_time bound) {
    return duration.earliest >= bound ? YES : duration.latest < bound ? NO : MAYBE;
}

#endif
