/* A dialect is what one relay has beyond the protocol: its extensions, hello, packet types and rules. A
 * process has one. */
#ifndef DIALECT_DIALECT_H
#define DIALECT_DIALECT_H

#include <stdbool.h>

/* Whether any line is judged otherwise than by the protocol alone. */
bool dialect_changes_packets(void);
void dialect_forget(void);

#endif
