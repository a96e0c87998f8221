#include "judge/timeouts.h"

#include "judge/findings.h"
#include "judge/session.h"

#include <stdlib.h>

static breach overdue_timeout(judge *self, const client *each) {
    const coproto_limits *limits = &self->settings.limits;
    coproto_time handshake_end = each->opened + limits->handshake_timeout + late_allowance(self);
    const symptom_set overdue = SYMPTOM_NO_CLOSE | SYMPTOM_BY_DELAY | SYMPTOM_BY_TIMER;
    session_infer(self);
    if (self->now > handshake_end && !each->activation.shown) {
        if (each->activation.active.earliest > handshake_end) {
            return BREACH(overdue, "is still pending, and was not closed", COPROTO_LIM_1,
                          rule_if(each->activation.tries > 0, COPROTO_SES_6));
        }
        if (each->activation.doubt != COPROTO_RULE_NONE) {
            return BREACH(overdue, "outlived the handshake timeout, as if it were active",
                          each->activation.doubt);
        }
    }
    coproto_time last_read =
        later(later(each->last_byte, each->unknown_line_at), each->traffic.backlog_until);
    if (self->now >
        last_read + later(limits->idle_timeout, limits->handshake_timeout) + late_allowance(self)) {
        return BREACH(overdue, "has sent nothing for the whole idle time, and was not closed", COPROTO_LIM_2);
    }
    return NO_BREACH;
}

char *timeouts_describe(const judge *self, const client *each, const char *what) {
    return string_printf("%s, %.1f s after it was opened and %.1f s after its last byte", what,
                         (double)(self->now - each->opened) / COPROTO_SECOND,
                         (double)(self->now - each->last_byte) / COPROTO_SECOND);
}

void timeouts_check(judge *self, client *each) {
    if (each->closed != NEVER || each->missed_timeout == YES || each->id == 0 ||
        self->now < self->settings.window->from) {
        return;
    }
    breach broken = overdue_timeout(self, each);
    occasion seen = {.at = each, .expected = "a close"};
    if (!is_breach(broken)) {
        return;
    }
    /* An excuse only puts it off. */
    const excuse *cover = excuse_that_would_cover(self, broken, &seen);
    certainty missed = cover == NULL ? YES : excuse_prevents_finding(cover) ? NO : MAYBE;
    if (missed > each->missed_timeout) {
        each->missed_timeout = missed;
        char *actual = timeouts_describe(self, each, "still open");
        seen.actual = actual;
        report(self, broken, &seen);
        free(actual);
    }
}
