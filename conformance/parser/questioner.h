/* Puts inputs to the user's parser, and starts it again after an outage. Each question ends with inputs whose
 * answers are known, so an answer too many or too few shows at once. */
#ifndef PARSER_QUESTIONER_H
#define PARSER_QUESTIONER_H

#include "parser/child.h"

/* Set the first three, and zero the rest. */
typedef struct {
    const char *command;
    coproto_time startup;
    text *error;

    parser_reply
        reply;    /* to the last question, with an answer for each of its inputs unless there was an outage */
    text output;  /* the parser's standard error, up to its last outage */
    bool is_lost; /* it could not be started; `error` says why, unless its first answer was nonsense */

    parser_child *child;
    text refused; /* an input that it has rightly rejected, or empty */
    bool takes_greeting;
} questioner;

/* The valid line that a new process is asked first. */
text questioner_greeting(void);
/* Returns false, and asks nothing, if the parser is lost or the run was interrupted. */
bool questioner_ask(questioner *self, const text *inputs, size_t count, coproto_time allowance);
void questioner_note_refusal(questioner *self, const text *input);
void questioner_free(questioner *self);

#endif
