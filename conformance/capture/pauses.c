#include "capture/pauses.h"

#include <coproto/packet.h>
#include <string.h>

/* Clients that write this often in a second do not all pause at once for long. */
enum { BUSY_WRITES = 15, MOST_HELD = 256 };

#define LONG_PAUSE (10 * COPROTO_SECOND)
#define LOOK_AHEAD (2 * COPROTO_SECOND)

/* That of the first packet in a read, or 0. */
static double server_time_in(const event *happened) {
    const char *end = happened->kind == EVENT_RECEIVE ? event_packet_end(happened, happened->bytes) : NULL;
    if (end == NULL) {
        return 0;
    }
    coproto_packet packet;
    memory_require(
        coproto_validate(happened->bytes, (size_t)(end - happened->bytes), COPROTO_FROM_RELAY, &packet));
    double made = packet.members.value[COPROTO_SERVER_TIME];
    coproto_packet_free(&packet);
    return made;
}

static void pass_on(pause_filter *self, event happened, bool has_jumped) {
    steady_clock *clock = &self->info->clock;
    bool follows_wrong_stamp = clock->has_jumped && happened.time >= clock->jumped_at;
    clock->has_jumped &= !follows_wrong_stamp;
    happened.follows_clock_jump |= has_jumped || follows_wrong_stamp;
    if (happened.time - self->second_began >= COPROTO_SECOND) {
        self->writes_before = happened.time - self->second_began < 2 * COPROTO_SECOND ? self->writes : 0;
        self->writes = 0;
        self->second_began = happened.time;
    }
    self->writes += happened.kind == EVENT_SEND;
    if (happened.kind == EVENT_RECEIVE && happened.time >= self->next_sample) {
        double made = server_time_in(&happened);
        self->server_time_at = made != 0 ? happened.time : self->server_time_at;
        self->server_time = made != 0 ? made : self->server_time;
        self->next_sample = happened.time + COPROTO_SECOND;
    }
    self->last_time = happened.time;
    self->listener(self->user, &happened);
}

/* Whether busy clients have all gone on as if nothing had happened. */
static bool clients_deny_pause(const pause_filter *self) {
    unsigned writes = 0;
    for (size_t i = 0; i < self->held.events.count; i++) {
        writes += self->held.events.items[i].kind == EVENT_SEND;
    }
    return (self->writes >= BUSY_WRITES || self->writes_before >= BUSY_WRITES) && writes >= BUSY_WRITES &&
           !transcript_has(&self->held, EVENT_RELAY_CLOSE);
}

/* Whether the relay's clock has run, but through less than half of the pause. A packet that is only late
 * looks the same, so the pause has to be longer than any connection may be idle. */
static bool relay_denies_pause(const pause_filter *self) {
    coproto_time resumed = self->held.events.items[0].time;
    if (self->server_time == 0 || resumed - self->last_time <= self->info->limits.idle_timeout ||
        transcript_has(&self->held, EVENT_RESUME)) {
        return false;
    }
    double ran = 0;
    for (size_t i = 0; i < self->held.events.count; i++) {
        double since = server_time_in(&self->held.events.items[i]) - self->server_time;
        ran = since > ran ? since : ran;
    }
    coproto_time to_middle = (self->last_time + resumed) / 2 - self->server_time_at;
    return ran > 0 && ran < (double)to_middle / COPROTO_SECOND;
}

void pause_filter_finish(pause_filter *self) {
    bool has_jumped = self->held.events.count > 0 && (clients_deny_pause(self) || relay_denies_pause(self));
    for (size_t i = 0; i < self->held.events.count; i++) {
        pass_on(self, self->held.events.items[i], has_jumped && i == 0);
    }
    transcript_free(&self->held);
}

void pause_filter_take(void *filter, const event *happened) {
    pause_filter *self = filter;
    size_t held = self->held.events.count;
    if (held > 0 && (held == MOST_HELD || happened->time - self->held.events.items[0].time > LOOK_AHEAD)) {
        pause_filter_finish(self);
    }
    /* The runner's own clock never jumps, and a cut has its jumps marked. */
    bool follows_pause =
        happened->time - self->last_time > LONG_PAUSE && !self->info->from_runner && !self->info->is_cut;
    if (self->held.events.count > 0 || follows_pause) {
        transcript_add(&self->held, happened);
    } else {
        pass_on(self, *happened, false);
    }
}
