/* The launched commands of this whole program. One of the first may start a service that later ones use too,
 * as `wine` does. So what has detached itself from such a command is spared while other commands run. */
#ifndef LINK_RUNNING_COMMANDS_H
#define LINK_RUNNING_COMMANDS_H

#include "link/tail.h"
#include "system/process_tree.h"

#include <coproto/limits.h>

/* Zeroed, there is none. */
typedef struct {
    process_tree *process;
    output_tail *output; /* its standard output and standard error */
    bool is_among_first; /* it was started before any relay listened */
} running_command;

/* Returns 0 or a libuv error. */
int running_command_start(running_command *started, const char *command);
void running_commands_note_listening(void);
/* Nothing is spared that would leave a relay on `port`. */
void running_command_stop(running_command *stopped, uint16_t port, coproto_transport transport);

#endif
