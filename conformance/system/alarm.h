/* Ends a turn of a libuv loop, as punctually as the system can. libuv's timers count whole milliseconds. */
#ifndef SYSTEM_ALARM_H
#define SYSTEM_ALARM_H

#include <uv.h>

typedef struct loop_alarm loop_alarm;

/* Returns 0 or a libuv error. */
int alarm_open(uv_loop_t *loop, loop_alarm **opened);
/* Call it before each turn that may block. */
void alarm_set(loop_alarm *alarm, int64_t nanoseconds);
/* The next turn of the loop frees it. */
void alarm_close(loop_alarm *alarm);

#endif
