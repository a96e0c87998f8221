/* The ways a relay was seen to go where the rules leave it open. */
#ifndef JUDGE_CHOICES_H
#define JUDGE_CHOICES_H

#include <coproto/rules.h>
#include <stdint.h>

typedef enum { CHOICE_COUNT = 1 } choice;

/* A bit for each choice. */
typedef uint64_t choice_set;

coproto_rule choice_rule(choice made);
/* Completes "the relay ...". */
const char *choice_text(choice made);

#endif
