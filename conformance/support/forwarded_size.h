#ifndef SUPPORT_FORWARDED_SIZE_H
#define SUPPORT_FORWARDED_SIZE_H

#include <stddef.h>

/* The most that a client's line can grow to when a relay writes it out again (FRM-14). */
size_t forwarded_size_bound(const char *line, size_t length, size_t npc_count);

#endif
