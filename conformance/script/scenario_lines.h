/* Reads the lines of one scenario, after its case's values have been put in. */
#ifndef SCRIPT_SCENARIO_LINES_H
#define SCRIPT_SCENARIO_LINES_H

#include "script/step_reader.h"

/* On a mistake these return false, with the reader's `cause` and `line` set. */
bool scenario_lines_add(step_reader *reader, const char *line, unsigned number);
bool scenario_lines_finish(step_reader *reader);

#endif
