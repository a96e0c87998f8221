/* One line on its way to one recipient. */
#ifndef JUDGE_ROUTE_H
#define JUDGE_ROUTE_H

#include "judge/breach.h"
#include "judge/model.h"

typedef struct {
    client *sender;
    client *recipient;
    sent_line *sent;
    size_t position; /* in the sender's stream */
} delivery;

#endif
