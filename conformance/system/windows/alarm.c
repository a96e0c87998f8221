#include "system/alarm.h"

#include <stdlib.h>
#include <timeapi.h>

enum { MILLISECOND = 1000000 };

struct loop_alarm {
    uv_timer_t timer;
};

/* A timer may fire before the turn starts to wait. */
static void on_alarm(uv_timer_t *timer) {
    uv_stop(timer->loop);
}

int alarm_open(uv_loop_t *loop, loop_alarm **opened) {
    *opened = calloc(1, sizeof **opened);
    if (*opened == NULL) {
        return UV_ENOMEM;
    }
    /* Waits otherwise end on a tick of 15.6 ms. */
    timeBeginPeriod(1);
    return uv_timer_init(loop, &(*opened)->timer);
}

void alarm_set(loop_alarm *alarm, int64_t nanoseconds) {
    nanoseconds = nanoseconds > 0 ? nanoseconds : 0;
    uv_update_time(alarm->timer.loop);
    uv_timer_start(&alarm->timer, on_alarm, (uint64_t)(nanoseconds + MILLISECOND - 1) / MILLISECOND, 0);
}

static void free_alarm(uv_handle_t *timer) {
    free(timer);
}

void alarm_close(loop_alarm *alarm) {
    timeEndPeriod(1);
    uv_close((uv_handle_t *)&alarm->timer, free_alarm);
}
