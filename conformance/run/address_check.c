#include "run/address_check.h"

bool address_check_is_needed(const lane *on) {
    return link_has_addresses(on->link) && on->relay.kind == TARGET_CONNECT;
}

static bool was_refused(const trial *result) {
    const finding *must = finding_list_first_must(&result->outcome.findings);
    return must != NULL && !must->overdue && rule_set_has(&must->suspects, COPROTO_SES_1) &&
           transcript_has(&result->outcome.record, EVENT_RELAY_CLOSE);
}

static bool fall_back_to_one_address(worker *self) {
    LIST_ADD(
        self->recorder->results->notes,
        string_printf("The relay refused connections from different addresses, as it would behind a port "
                      "mapping. If it is not behind one, it breaks LIM-9."));
    lane_pause(&self->on, self->on.relay.limits.attempt_window + JUDGE_DEADLINE);
    lane_stop(&self->on);
    self->on.relay.one_address = true;
    *self->on.tally = (breach_tally){0};
    return lane_start(&self->on, &self->error);
}

bool address_check_play(worker *self, const scenario *played, trial *result) {
    *result = (trial){0};
    if (link_has_addresses(self->on.link)) {
        if (!worker_try(self, played, result)) {
            return false;
        }
        if (self->on.relay.kind != TARGET_CONNECT || !was_refused(result)) {
            return true;
        }
        trial_free(result);
        if (!fall_back_to_one_address(self)) {
            return false;
        }
    }
    result->outcome.skipped = string_printf(NEEDS_SECOND_ADDRESS);
    return true;
}
