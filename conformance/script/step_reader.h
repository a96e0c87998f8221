/* The state of reading one scenario's steps. */
#ifndef SCRIPT_STEP_READER_H
#define SCRIPT_STEP_READER_H

#include "script/expression.h"
#include "script/steps.h"

typedef struct {
    size_t step;          /* the index of its `together` or `repeat` */
    double rounds;        /* how often its steps are played, outer blocks counted */
    double least_waiting; /* in seconds, by its end, for the sake of its beat */
} open_block;

typedef struct {
    scenario *into;
    value_scope scope;
    text cause;
    unsigned line; /* being read; after a mistake, the one to blame */
    open_block blocks[STEPS_MAX_DEPTH];
    size_t depth;
    LIST(const char *) labels;
    bool has_sent;
    bool draws_unique; /* the text being tried has used $n */
    bool in_burst;
    unsigned needs_rule_at; /* the first expectation that only `rules` can give a rule, or 0 */
    double played, waiting, connections, unique_values;
    double clock_started; /* `waiting` at the last `start-clock` */
} step_reader;

/* The reader must stay where it is until it is freed. */
void step_reader_init(step_reader *reader, scenario *into, const coproto_limits *limits);
void step_reader_free(step_reader *reader);
bool step_reader_find_rule(step_reader *reader, const char *id, coproto_rule *rule);
/* How often a step at the present depth is played. */
double step_reader_rounds(const step_reader *reader);
/* Makes the step being read the start of a block. */
bool step_reader_open_block(step_reader *reader, size_t count, coproto_time beat);

#endif
