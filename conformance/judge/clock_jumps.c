#include "judge/clock_jumps.h"

#include "judge/excuses.h"
#include "judge/host_conduct.h"

void clock_jump_note(judge *self, const event *first_after) {
    coproto_time settled = later(self->now, first_after->time) + late_allowance(self);
    excuse_grant(
        self, NULL,
        (excuse){.kind = EXCUSE_CLOCK_JUMP, .during = {self->now, settled}, .reason = NOT_JUDGED_CLOCK_JUMP});
    excuse_grant(self, NULL,
                 (excuse){.kind = EXCUSE_TIMERS_UNKNOWN,
                          .during = {self->now, settled + self->settings.limits.idle_timeout},
                          .reason = NOT_JUDGED_CLOCK_JUMP});
    FOR_EACH_CLIENT(self, each) {
        host_conduct_interrupt(self, each);
    }
    self->relay_epoch = 0;
    self->keeps_all_until = settled;
    if (self->verdict.clock_jumps++ == 0) {
        self->verdict.first_clock_jump = first_after->place;
    }
}
