/* The OPEN choices that a forwarded packet proves. */
#ifndef JUDGE_CHOICES_SHOWN_H
#define JUDGE_CHOICES_SHOWN_H

#include "judge/accounts.h"

/* Call it before the copy is noted as delivered. */
void choices_note_copy(judge *self, const account *found, const coproto_packet *packet);
/* For a line's first copy, once it is known whether it has a twin. */
void choices_note_first_copy(judge *self, const account *found, const coproto_packet *packet);

#endif
