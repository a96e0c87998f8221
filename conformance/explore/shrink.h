/* Makes a session smaller and plainer for as long as it still shows a fault. */
#ifndef EXPLORE_SHRINK_H
#define EXPLORE_SHRINK_H

#include "generator/session.h"

typedef enum { FAULT_SHOWS, FAULT_IS_GONE, NO_MORE_TRIES } shrink_answer;

/* Tries a candidate. If the fault shows, it may drop the moves and rounds that came after that. */
typedef shrink_answer shrink_test(void *user, session *candidate);

/* A few tries with next to no rounds or waits, which cost little however long the session is. Returns whether
 * one of them showed the fault. */
bool session_hurry(session *best, shrink_test *test, void *user);
/* Tries fewer moves and clients, smaller counts and plainer values, until none of that helps. */
void session_shrink(session *best, shrink_test *test, void *user);
/* Doubles its rounds and waits, to get away from the edge of a fault. Returns false if it has none. */
bool session_widen(session *self);

#endif
