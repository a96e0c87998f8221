/* Makes a session smaller and plainer for as long as it still shows a fault. */
#ifndef EXPLORE_SHRINK_H
#define EXPLORE_SHRINK_H

#include "generator/session.h"

/* Whether the candidate still shows the fault. It may drop the moves that came after that. */
typedef bool shrink_test(void *user, session *candidate);

/* Tries fewer moves and clients, smaller counts and plainer values, until none of that helps. */
void session_shrink(session *best, shrink_test *test, void *user);

#endif
