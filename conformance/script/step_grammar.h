/* The grammar of single steps. */
#ifndef SCRIPT_STEP_GRAMMAR_H
#define SCRIPT_STEP_GRAMMAR_H

#include "script/step_reader.h"

/* Fills in the step from its `words`. */
bool step_parse(step_reader *reader, step *made);

#endif
