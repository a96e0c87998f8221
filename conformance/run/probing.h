/* Asks a lane's relay, with a client of its own, whether it still serves and whether it is empty. */
#ifndef RUN_PROBING_H
#define RUN_PROBING_H

#include "run/lane.h"
#include "run/retry.h"

/* Unless the relay is serving, says in `how` what was seen. Never RELAY_PAUSED. */
relay_health relay_probe(lane *on, text *how);
/* Gives a silent relay several times as long: RELAY_PAUSED if it then answers, and else RELAY_DOWN. */
relay_health relay_probe_longer(lane *on);
/* Whether the script is played to its end with no MUST broken. */
bool relay_plays_cleanly(lane *on, const char *steps);
/* Gets rid of what a scenario has left in the relay: by a restart if possible, else by waiting. */
void relay_recover(lane *on);

#endif
