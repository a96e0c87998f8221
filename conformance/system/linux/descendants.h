/* Keeping hold of a process's descendants. These may be called after a fork. */
#ifndef SYSTEM_LINUX_DESCENDANTS_H
#define SYSTEM_LINUX_DESCENDANTS_H

#include <sys/types.h>

/* From now on, a descendant whose parent ends becomes this process's child, whatever its group or session.
 * Returns a descriptor that has input whenever a child has ended, or -1. SIGCHLD must be blocked. */
int descendants_adopt(void);
void descendants_visit_children(void (*visit)(pid_t child, void *user), void *user);

#endif
