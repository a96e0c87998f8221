#include "system/alarm.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/timerfd.h>
#include <unistd.h>

enum { SECOND = 1000000000 };

struct loop_alarm {
    uv_poll_t watcher;
    int timer;
};

/* It only has to end the turn. Setting the alarm again silences it. */
static void on_alarm(uv_poll_t *watcher, int status, int events) {
    (void)watcher;
    (void)status;
    (void)events;
}

int alarm_open(uv_loop_t *loop, loop_alarm **opened) {
    loop_alarm *alarm = calloc(1, sizeof *alarm);
    if (alarm == NULL) {
        return UV_ENOMEM;
    }
    alarm->timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
    int status =
        alarm->timer < 0 ? uv_translate_sys_error(errno) : uv_poll_init(loop, &alarm->watcher, alarm->timer);
    if (status != 0) {
        close(alarm->timer);
        free(alarm);
        return status;
    }
    uv_poll_start(&alarm->watcher, UV_READABLE, on_alarm);
    *opened = alarm;
    return 0;
}

void alarm_set(loop_alarm *alarm, int64_t nanoseconds) {
    nanoseconds = nanoseconds > 0 ? nanoseconds : 1; /* 0 would turn it off */
    timerfd_settime(alarm->timer, 0,
                    &(struct itimerspec){.it_value = {nanoseconds / SECOND, nanoseconds % SECOND}}, NULL);
}

static void free_alarm(uv_handle_t *watcher) {
    free(watcher);
}

void alarm_close(loop_alarm *alarm) {
    uv_close((uv_handle_t *)&alarm->watcher, free_alarm);
    close(alarm->timer);
}
