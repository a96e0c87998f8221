/* The one function to write in order to fuzz your own parser against the reference validator. */
#ifndef OWN_PARSER_H
#define OWN_PARSER_H

#include <stdbool.h>
#include <stddef.h>

/* Whether your relay takes this line of a client, session state aside. It has no LF, and no NUL after it. */
bool own_parser_accepts(const char *line, size_t length);

#endif
