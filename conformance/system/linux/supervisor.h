/* A process that runs one shell command, and in the end stops everything that the command started. */
#ifndef SYSTEM_LINUX_SUPERVISOR_H
#define SYSTEM_LINUX_SUPERVISOR_H

#include "system/process_tree.h"

enum { REQUEST_GO_ON, REQUEST_PAUSE, REQUEST_END_ATTACHED };

/* When the command ends, its wait status is sent to the socket `control`, as an int.
 * When the other end of that socket closes, as it does if this program is killed, the supervisor stops what
 * is left and exits. A request that is sent to the socket `requests`, as a char, comes back once it is done.
 * Returns its id, or -1 with errno set. */
pid_t supervisor_start(const char *command, process_streams streams, int control, int requests);

#endif
