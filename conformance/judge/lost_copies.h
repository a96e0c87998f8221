/* Whether the network may have lost a copy that did not come. */
#ifndef JUDGE_LOST_COPIES_H
#define JUDGE_LOST_COPIES_H

#include "judge/findings.h"
#include "judge/route.h"

/* Reports the missing copy of an unreliable type only if loss is too unlikely: it ends a long run of them, or
 * the settings say so. Otherwise it is not judged, and is listed among the verdict's losses. */
void lost_copy_report(judge *self, const delivery *route, breach broken, occasion seen);

#endif
