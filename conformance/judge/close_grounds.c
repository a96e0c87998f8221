#include "judge/close_grounds.h"

#include "judge/excuses.h"
#include "judge/session.h"

bool close_for_handshake(judge *self, const client *each) {
    session_infer(self);
    coproto_time timeout = self->settings.limits.handshake_timeout;
    return !each->activation.shown && has_run_out(self, each->opened, timeout) &&
           each->activation.active.latest >= each->opened + timeout - EARLY_ALLOWANCE;
}

bool close_for_idling(const judge *self, const client *each) {
    return has_run_out(self, each->last_accepted, self->settings.limits.idle_timeout);
}

bool close_for_capacity(judge *self, const client *each) {
    session_infer(self);
    return each->activation.first_try != NEVER && each->activation.active.latest == NEVER &&
           each->activation.doubt == COPROTO_RULE_NONE && !each->activation.has_room;
}

coproto_time close_possible_since(judge *self, client *each) {
    if (close_for_handshake(self, each) || close_for_capacity(self, each) || close_for_idling(self, each)) {
        return 0;
    }
    return excused_since(self,
                         &(sighting){.symptoms = SYMPTOM_CLOSE, .at = each, .when = {self->now, self->now}});
}
