/* The relay's own packets: welcome, sessionReady, worldStateHost, disconnect and sessionEnded. */
#ifndef JUDGE_CONTROL_H
#define JUDGE_CONTROL_H

#include "judge/model.h"

/* Takes any packet that is not of a gameplay type. */
void control_received(judge *self, client *recipient, const coproto_packet *packet);

#endif
