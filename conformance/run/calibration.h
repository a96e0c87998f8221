/* Measures the relay's forwarding delay on the basic scenarios, and sets the settle time from it. */
#ifndef RUN_CALIBRATION_H
#define RUN_CALIBRATION_H

#include "run/lane.h"

/* Every run plays this one. */
#define CALIBRATION_CASE "basics/2-transform/in-full"

/* Zeroed, it has measured nothing. Release it with free(measured.delays.items). */
typedef struct {
    LIST(coproto_time) delays;
    unsigned types_measured, types_forwarded;
} calibration;

/* Whether the scenario is worth playing for its delays alone. */
bool calibration_needs(const calibration *measured, const lane *on, const scenario *played);
/* The lane must have kept the delays. */
void calibration_add(calibration *measured, lane *on, const scenario *played, const drive_outcome *outcome);

#endif
