#include "driver/pacing.h"

#include <string.h>

/* Both are longer than the relay's own windows, to leave room for jitter and for its late timers. */
#define LINE_WINDOW (1200 * COPROTO_MILLISECOND)
#define ATTEMPT_MARGIN (2100 * COPROTO_MILLISECOND)

coproto_time line_pacer_free_at(const line_pacer *pacer, const coproto_limits *limits, size_t lines) {
    size_t allowed = (size_t)limits->packet_rate * 4 / 5;
    size_t counted = pacer->lines;
    coproto_time free_at = 0;
    for (size_t i = pacer->oldest; lines > 0 && counted > 0 && counted + lines > allowed; i++) {
        counted -= pacer->writes.items[i].lines;
        free_at = pacer->writes.items[i].time + LINE_WINDOW;
    }
    return free_at;
}

void line_pacer_note(line_pacer *pacer, coproto_time now, size_t lines) {
    LIST_ADD(pacer->writes, (paced_write){now, lines});
    pacer->lines += lines;
    while (pacer->writes.items[pacer->oldest].time + LINE_WINDOW <= now) {
        pacer->lines -= pacer->writes.items[pacer->oldest++].lines;
    }
    if (pacer->oldest > pacer->writes.count / 2) {
        pacer->writes.count -= pacer->oldest;
        memmove(pacer->writes.items, pacer->writes.items + pacer->oldest,
                pacer->writes.count * sizeof(paced_write));
        pacer->oldest = 0;
    }
}

coproto_time attempt_pacer_free_at(const attempt_pacer *pacer, const coproto_limits *limits, size_t wanted) {
    size_t may_remain = wanted < limits->attempts_per_window ? limits->attempts_per_window - wanted : 0;
    if (wanted == 0 || pacer->attempts.count <= may_remain) {
        return 0;
    }
    return pacer->attempts.items[pacer->attempts.count - may_remain - 1] + limits->attempt_window +
           ATTEMPT_MARGIN;
}

coproto_time attempt_pacer_announce(const drive_settings *settings, size_t wanted, coproto_time now) {
    coproto_time free_at = attempt_pacer_free_at(settings->pacer, &settings->judging.limits, wanted);
    if (free_at > now && settings->on_pacing != NULL) {
        settings->on_pacing(settings->user, free_at - now);
    }
    return free_at;
}

coproto_time attempt_pacer_interval(const coproto_limits *limits) {
    return limits->attempts_per_window > 0
               ? (limits->attempt_window + ATTEMPT_MARGIN) / limits->attempts_per_window
               : 0;
}
