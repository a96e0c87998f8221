/* What `explore` found, and its reports. */
#ifndef REPORT_EXPLORATION_H
#define REPORT_EXPLORATION_H

#include "results/exploration.h"

#include <stdio.h>

/* A terminal gets a line that is rewritten, and cleared if `done` is NULL. A log gets a new one. */
void report_exploration_progress(FILE *out, const exploration *done);
void report_exploration_terminal(FILE *out, const exploration *done);
void report_exploration_json(FILE *out, const exploration *done);

#endif
