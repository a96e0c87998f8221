/* A shell command and all that it starts, none of which can outlive this program. */
#ifndef LINK_PROCESS_H
#define LINK_PROCESS_H

#include "link/tail.h"

typedef struct relay_process relay_process;

typedef enum { PROCESS_RUNNING, PROCESS_SUCCEEDED, PROCESS_FAILED } process_state;

/* NULL on failure, with errno set. */
relay_process *process_start(const char *command);
/* Of the command itself, whatever it left running. If it has ended and `how` is not NULL, adds
 * "exited with status 3" or the like. */
process_state process_check(const relay_process *process, text *how);
/* Stops the command's process group for the time being, or lets it go on. Returns once that is done. */
void process_set_paused(const relay_process *process, bool paused);
/* Its standard output and standard error. */
output_tail *process_output(const relay_process *process);
/* Returns once every process that the command started has ended. */
void process_stop(relay_process *process);

#endif
