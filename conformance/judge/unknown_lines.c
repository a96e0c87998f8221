#include "judge/unknown_lines.h"

#include "judge/acceptance.h"
#include "judge/excuses.h"
#include "judge/session.h"

void unknown_lines_excuse_cache(judge *self, client *sender, coproto_type type, not_judged_reason reason) {
    const coproto_descriptor *described = coproto_describe(type);
    excuse granted = {.during = {self->now, NEVER}, .reason = reason, .only_type = described};
    if (described->caching == COPROTO_CACHED_LATEST_OF_ALL) {
        granted.kind = EXCUSE_EARLIER_CACHE;
        excuse_grant(self, NULL, granted);
        self->unknown_cached_at = self->now;
    } else if (described->caching == COPROTO_CACHED_FOR_EACH_SENDER && sender != NULL) {
        granted.kind = EXCUSE_UNKNOWN_LATEST;
        excuse_grant(self, sender, granted);
    }
}

void unknown_lines_excuse(judge *self, client *sender, coproto_type type, coproto_time since,
                          coproto_time flushed, not_judged_reason reason) {
    COPROTO_FOR_EACH_GAMEPLAY_TYPE(each) {
        if (each != type && type != COPROTO_NO_PACKET) {
            continue;
        }
        excuse_grant(self, sender,
                     (excuse){.kind = EXCUSE_UNKNOWN_LINE,
                              .during = {since, flushed + late_allowance(self)},
                              .reason = reason,
                              .only_type = coproto_describe(each)});
        if (each == COPROTO_COMBAT_HIT) {
            excuse_grant(
                self, sender,
                (excuse){.kind = EXCUSE_UNKNOWN_SEQUENCE, .during = {since, NEVER}, .reason = reason});
        }
        if (!is_host_only(each) || session_may_be_host(self, sender, since, flushed)) {
            unknown_lines_excuse_cache(self, sender, each, reason);
        }
        if (is_host_only(each)) {
            self->unknown_cached_at = later(self->unknown_cached_at, flushed - self->settings.deadline);
        }
    }
}

bool unknown_lines_may_be_cached(judge *self, const coproto_packet *packet, coproto_time moment) {
    return coproto_describe(packet->type)->caching != COPROTO_CACHED_LATEST_OF_ALL ||
           acceptance_first(self, packet->type, &packet->members, self->unknown_cached_at) >= moment;
}
