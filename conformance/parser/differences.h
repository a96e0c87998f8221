/* Where a parser differs from the rules: the shortest input known for each rule, and for each kind of outage.
 */
#ifndef PARSER_DIFFERENCES_H
#define PARSER_DIFFERENCES_H

#include "parser/expectation.h"
#include "parser/questioner.h"

typedef struct {
    bool is_found;
    bool recurs; /* with its input alone */
    text input, what, output;
} difference;

typedef struct {
    uint64_t right, wrong; /* answers */
    unsigned shrinks;      /* of its wrong answers, which may each have come down to another rule */
    difference shortest;
} rule_tally;

/* Set the first two, and zero the rest. */
typedef struct {
    questioner *asking;
    coproto_time allowance; /* for an answer */
    rule_tally rules[COPROTO_RULE_LIMIT];
    difference outages[OUTAGE_KINDS];
} differences;

/* Each may ask the parser more, to confirm the input and to shrink it. */
void differences_note_answer(differences *self, const text *input, bool accepted);
/* The questioner's last reply was an outage, for this input alone. */
void differences_note_outage(differences *self, const text *input);
/* Copies the questioner's last outage. */
difference differences_last_outage(const differences *self, const text *input);

void difference_free(difference *freed);
void differences_free(differences *self);

#endif
