/* Ordinary play at its own pace: players talk, travel, come and go, while others leave one type of packet, or
 * all, unsent for long. So each event meets state of every age. */
#ifndef GENERATOR_EVENING_H
#define GENERATOR_EVENING_H

#include "generator/builder.h"

/* `seats` is the most that are present at once, and at least 4. */
void evening_build(builder *build, unsigned seats, unsigned seconds);

#endif
