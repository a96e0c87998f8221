/* A process that runs one shell command, and in the end stops everything that the command started. */
#ifndef SYSTEM_LINUX_SUPERVISOR_H
#define SYSTEM_LINUX_SUPERVISOR_H

#include "system/process_tree.h"

/* When the command ends, its wait status is sent to the socket `control`, as an int.
 * When the other end of that socket closes, as it does if this program is killed, the supervisor stops what
 * is left and exits. A bool sent to the socket `pausing` says whether the command is to be paused, and comes
 * back once that is done. Returns its id, or -1 with errno set. */
pid_t supervisor_start(const char *command, process_streams streams, int control, int pausing);

#endif
