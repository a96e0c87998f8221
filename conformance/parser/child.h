/* The user's parser: a process that answers `accept` or `reject` to each line of hex digits. */
#ifndef PARSER_CHILD_H
#define PARSER_CHILD_H

#include "support/memory.h"
#include "support/text.h"

#include <coproto/limits.h>

typedef struct parser_child parser_child;

typedef enum { OUTAGE_NONE, OUTAGE_CRASH, OUTAGE_HANG, OUTAGE_NONSENSE, OUTAGE_KINDS } outage;

/* Zeroed, it is empty. */
typedef struct {
    LIST(bool) accepted; /* the answers that came before any outage */
    outage failure;
    text what; /* the outage in printable words, such as "it exited with status 1" */
} parser_reply;

/* Runs the command with the shell. NULL on failure. */
parser_child *child_start(const char *command, text *error);
/* Writes all the lines at once, and waits up to `allowance` for each answer. After an outage, only stop it.
 */
void child_ask(parser_child *self, const text *lines, size_t count, coproto_time allowance,
               parser_reply *reply);
/* Ends its input, and waits for it to exit. Returns whether it printed anything more. */
bool child_end_input(parser_child *self, coproto_time allowance);
/* Kills it and all that it started. Adds its standard error, as printable lines. */
void child_stop(parser_child *self, text *output);

void parser_reply_free(parser_reply *reply);

#endif
