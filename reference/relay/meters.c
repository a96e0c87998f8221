#include "meters.h"

#include <string.h>

enum { BAD_SECONDS_OF_A_FLOOD = 3 };

coproto_rate coproto_rate_count(coproto_rate_meter *meter, uint32_t rate, coproto_time age) {
    int64_t second = age / COPROTO_SECOND;
    if (second != meter->second) {
        meter->second = second;
        meter->count = 0;
    }
    uint64_t earlier = meter->count++;
    if (earlier < rate) {
        return COPROTO_RATE_KEPT;
    }
    if (earlier == rate) {
        meter->bad_seconds = second == meter->last_bad_second + 1 ? meter->bad_seconds + 1 : 1;
        meter->last_bad_second = second;
    }
    return meter->bad_seconds == BAD_SECONDS_OF_A_FLOOD ? COPROTO_RATE_FLOODED : COPROTO_RATE_EXCEEDED;
}

static coproto_attempt_window *find_window(coproto_attempt_meter *meter, coproto_address from,
                                           coproto_time now) {
    for (size_t back = 1; back <= COPROTO_ATTEMPT_WINDOWS; back++) {
        coproto_attempt_window *window = &meter->windows[(meter->opened - back) % COPROTO_ATTEMPT_WINDOWS];
        if (window->ends <= now) {
            break;
        }
        if (memcmp(&window->address, &from, sizeof from) == 0) {
            return window;
        }
    }
    return NULL;
}

bool coproto_attempt_count(coproto_attempt_meter *meter, const coproto_limits *limits, coproto_address from,
                           coproto_time now) {
    coproto_attempt_window *window = find_window(meter, from, now);
    if (window == NULL) {
        window = &meter->windows[meter->opened++ % COPROTO_ATTEMPT_WINDOWS];
        *window = (coproto_attempt_window){.address = from, .ends = now + limits->attempt_window};
    }
    return ++window->count <= limits->attempts_per_window;
}
