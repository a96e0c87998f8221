#include "judge/backlog.h"

#include "judge/excuses.h"
#include "judge/lines.h"

static void set_caught_up_at(judge *self, client *reader, coproto_time moment) {
    reader->behind.latest = moment;
    excuse_end(self, reader, EXCUSE_STALLED, NULL, NEVER, self->now);
    excuse_end(self, reader, EXCUSE_LONG_BEHIND, NULL, NEVER, moment);
    excuse_grant(self, reader,
                 (excuse){.kind = EXCUSE_STALLED,
                          .during = {reader->behind.earliest, moment},
                          .reason = NOT_JUDGED_STALLED});
}

static void expect_drained(judge *self, client *reader) {
    reader->drained_by = self->now + late_allowance(self);
    set_caught_up_at(self, reader, reader->drained_by);
}

void backlog_stall(judge *self, client *reader) {
    if (reader->closed != NEVER || reader->behind.latest == NEVER) {
        return;
    }
    reader->behind.earliest = backlog_arrival(self, reader);
    reader->stall.earliest = self->now;
    set_caught_up_at(self, reader, NEVER);
    /* A relay that is held up for less than half the deadline can still meet it. */
    coproto_time blocked_for_long = reader->behind.earliest + self->settings.deadline / 2;
    excuse_grant(self, reader,
                 (excuse){.kind = EXCUSE_BLOCKED_RELAY,
                          .during = {blocked_for_long, NEVER},
                          .stand_in = COPROTO_FRM_15});
    note_exercised(self, COPROTO_FRM_15);
}

void backlog_resume(judge *self, client *reader) {
    if (reader->behind.latest == NEVER) {
        reader->stall.latest = self->now;
        expect_drained(self, reader);
        coproto_time recovery = earlier(self->now - reader->behind.earliest, late_allowance(self));
        excuse_end(self, reader, EXCUSE_BLOCKED_RELAY, NULL, NEVER, self->now + recovery);
    }
}

void backlog_note_copy(judge *self, client *reader, const sent_line *sent) {
    if (sent->sent > reader->behind.latest || sent->sent <= reader->behind.earliest - late_allowance(self)) {
        return;
    }
    bool has_waited = sent->sent < later(reader->stall.latest, self->now - late_allowance(self));
    if (has_waited && reader->behind.latest != NEVER && !line_is_delivered(sent, reader)) {
        expect_drained(self, reader);
    }
}

/* TCP doubles its wait each time that a full receiver drops a segment, so the rest of the line may come as
 * long after the stall as that lasted. */
void backlog_note_read(judge *self, client *reader, bool ends_in_mid_line) {
    if (!backlog_is_behind(self, reader) || reader->behind.latest == NEVER) {
        return;
    }
    coproto_time backoff = ends_in_mid_line ? reader->stall.latest - reader->stall.earliest : 0;
    coproto_time caught_up = later(reader->drained_by + backoff, self->now);
    if (caught_up != reader->behind.latest) {
        set_caught_up_at(self, reader, caught_up);
    }
}

coproto_time backlog_arrival(const judge *self, const client *reader) {
    return backlog_is_behind(self, reader) ? reader->behind.earliest : self->now;
}

coproto_time backlog_oldest(const judge *self, coproto_time caught_up_by) {
    coproto_time oldest = self->now;
    FOR_EACH_CLIENT(self, each) {
        if (each->behind.latest != 0 && each->behind.latest >= caught_up_by) {
            oldest = earlier(oldest, each->behind.earliest);
        }
    }
    return oldest;
}
