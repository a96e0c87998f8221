#include "run/calibration.h"

#include <string.h>

bool calibration_needs(const calibration *measured, const lane *on, const scenario *played) {
    return strcmp(played->name, CALIBRATION_CASE) == 0 ||
           (link_has_addresses(on->link) && (played->types_sent & ~measured->types_measured) != 0);
}

void calibration_add(calibration *measured, lane *on, const scenario *played, const drive_outcome *outcome) {
    for (size_t i = 0; i < outcome->delays.count; i++) {
        LIST_ADD(measured->delays, outcome->delays.items[i]);
    }
    measured->types_measured |= played->types_sent;
    measured->types_forwarded |= outcome->types_forwarded;
    timing_calibrate(on->timing, measured->delays.items, measured->delays.count);
}
