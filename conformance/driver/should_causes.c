#include "driver/should_causes.h"

#include "driver/should_tests.h"
#include "script/pattern.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* The packet went where it should, but not as it should. */
    WRONG_CONTENT = SYMPTOM_CHANGED | SYMPTOM_MALFORMED,
    NEEDLESS_PACKET = SYMPTOM_NOT_REJECTED | SYMPTOM_WRONG_RECIPIENT | SYMPTOM_OUT_OF_ORDER |
                      SYMPTOM_INVENTED | SYMPTOM_WRONG_SESSION | SYMPTOM_WRONG_HOST
};

/* A part of a cut line could be of any type. */
static bool may_send_type(const event *sent, coproto_type type) {
    bool may = false;
    for (const char *at = sent->bytes, *end = at + sent->length; at < end && !may;) {
        const char *feed = event_packet_end(sent, at);
        const char *line_end = feed != NULL ? feed : end;
        coproto_packet packet;
        memory_require(coproto_validate(at, (size_t)(line_end - at), COPROTO_FROM_CLIENT, &packet));
        may = packet.type == type || packet.type == COPROTO_NO_PACKET;
        coproto_packet_free(&packet);
        at = line_end + (line_end < end);
    }
    return may;
}

static bool was_sent_at(const transcript *record, uint64_t place, coproto_type type) {
    for (size_t i = 0; i < record->events.count; i++) {
        const event *each = &record->events.items[i];
        if (each->kind == EVENT_SEND && each->place == place && may_send_type(each, type)) {
            return true;
        }
    }
    return false;
}

static bool looks_alike(const unmet_expectation *unmet, const finding *should, const transcript *record) {
    if (unmet->seen == SYMPTOM_WRONG_RECIPIENT) {
        return (should->symptoms & NEEDLESS_PACKET) != 0;
    }
    if ((should->symptoms & unmet->seen) == 0) {
        return false;
    }
    if (unmet->seen == SYMPTOM_NO_NOTICE) {
        coproto_rule usual = pattern_main_rule(unmet->type);
        return usual != COPROTO_RULE_NONE && (should->rule == usual || should->in_doubt == usual);
    }
    return unmet->seen != SYMPTOM_NO_COPY || was_sent_at(record, should->place, unmet->type);
}

/* The last step that can have left the relay in a state which the script does not reckon with, or 0. */
static uint64_t last_upset(const finding *should, const transcript *record) {
    if (!coproto_rule_has(should->rule, COPROTO_BREACH_SPREADS) || (should->symptoms & WRONG_CONTENT) != 0) {
        return 0;
    }
    should_test_list tests = should_tests_in(record, &should->suspects);
    uint64_t place = tests.count > 0 ? tests.items[tests.count - 1].ends_at : 0;
    free(tests.items);
    return place;
}

should_cause should_cause_of(const unmet_expectation *unmet, const finding *should, bool has_unlisted,
                             const transcript *record) {
    bool is_at_client = should->connection == unmet->connection;
    bool is_there_and_then =
        is_at_client && (should->time >= unmet->step_began || should->place == unmet->step_place);
    bool is_at_stake = rule_set_has(&should->suspects, unmet->at_stake);
    bool is_alike = (is_at_client || has_unlisted) && looks_alike(unmet, should, record);
    /* A finding does not say which packet was one too many, so it need not be the forbidden one. */
    bool is_same = is_alike ? unmet->seen != SYMPTOM_WRONG_RECIPIENT || is_at_stake
                            : is_at_stake && (should->symptoms & SYMPTOM_NOT_REJECTED) == 0;
    if (is_there_and_then && is_same) {
        return (should_cause){CAUSE_CERTAIN, should->place};
    }
    uint64_t place = last_upset(should, record);
    if (place == 0 && is_alike &&
        (unmet->seen != SYMPTOM_WRONG_RECIPIENT || is_there_and_then || has_unlisted)) {
        place = should->place;
    }
    return (should_cause){place != 0 ? CAUSE_POSSIBLE : CAUSE_NONE, place};
}
