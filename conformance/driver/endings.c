/* How a scenario ends early: skipped, or with a finding of the script's own. */
#include "driver/play.h"

#include <string.h>

enum { MAX_REASON = 600 };

/* Concludes, and returns whether that leaves nothing to explain. */
static bool is_decided(play *self) {
    play_conclude(self);
    return judge_has_failed(self->judge) || self->overflowed || self->outcome->interrupted;
}

bool play_skip(play *self, const char *format, ...) {
    text reason = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&reason, format, arguments);
    va_end(arguments);
    if (!is_decided(self) && self->outcome->skipped == NULL) {
        text printable = {0};
        text_add_printable(&printable, reason.bytes, reason.length, MAX_REASON);
        self->outcome->skipped = printable.bytes;
    }
    text_free(&reason);
    return false;
}

bool play_skip_for_cause(play *self) {
    return play_skip(self, "line %u cannot be played: %s", self->current->line, text_string(&self->cause));
}

static coproto_rule rule_at_stake(const play *self, const shortfall *unmet) {
    if (self->current->rule != COPROTO_RULE_NONE) {
        return self->current->rule;
    }
    return self->played->first_rule != COPROTO_RULE_NONE ? self->played->first_rule : unmet->usual_rule;
}

/* These are broken by a member or a packet that nothing else depends on. */
static bool is_without_effect(coproto_rule rule) {
    return rule == COPROTO_WLD_8 || rule == COPROTO_HST_8 || rule == COPROTO_SES_10 || rule == COPROTO_SES_11;
}

/* A SHOULD that was broken since the last action began, and so may be the cause. */
static coproto_rule likely_cause(const play *self) {
    const finding_list *findings = &self->outcome->findings;
    for (size_t i = 0; i < findings->count; i++) {
        const finding *found = &findings->items[i];
        bool is_recent = (i >= self->action.findings && found->time >= self->action.time) ||
                         found->place == self->action.line;
        if (is_recent && !is_without_effect(found->rule)) {
            return found->rule;
        }
    }
    return COPROTO_RULE_NONE;
}

/* A client that the expectation depends on, and that the relay closed unasked. */
static const script_client *dropped_party(const play *self, const script_client *waiting) {
    if (waiting->dropped) {
        return waiting;
    }
    for (size_t i = 0; i < self->clients.count; i++) {
        const script_client *other = self->clients.items[i];
        bool is_involved = other == self->last_writer || other->named_in == self->outcome->steps;
        if (is_involved && other->dropped && !other->close_expected) {
            return other;
        }
    }
    return NULL;
}

/* Skips the scenario, and returns true, if the relay may have had good reason for what is missing. */
static bool excuse(play *self, const shortfall *unmet) {
    const script_client *who = unmet->who;
    const script_client *dropped = dropped_party(self, who);
    bool is_greeting = unmet->problem == NULL;
    if (who->left || who->stalled) {
        play_skip(self, "line %u waits on %s, which has %s", self->current->line, who->name,
                  who->left ? "left" : "stopped reading");
    } else if (unmet->type == COPROTO_WELCOME && (is_greeting || !who->welcomed)) {
        play_skip(self, "the relay did not welcome %s", who->name);
    } else if (unmet->type == COPROTO_SESSION_READY && (is_greeting || !who->ready)) {
        bool knows_capacity = self->settings->judging.limits.max_players > 0;
        play_skip(self, "the relay did not activate %s%s", who->name,
                  knows_capacity ? "" : "; if it is full, give its capacity with --max-players");
    } else if (dropped != NULL) {
        play_skip(self, "the relay closed %s before line %u was met", dropped->name, self->current->line);
    }
    return self->outcome->skipped != NULL;
}

static void add_finding(play *self, const shortfall *unmet, coproto_rule rule) {
    finding found = {
        .rule = rule,
        .message = string_printf("%s %s", unmet->who->name, unmet->problem),
        .expected = memory_copy(unmet->expected, strlen(unmet->expected)),
        .actual = memory_copy(unmet->actual, strlen(unmet->actual)),
        .connection = unmet->who->connection,
        .time = link_now(self->link),
        .place = self->current->line,
        .overdue = unmet->is_missing,
    };
    rule_set_add(&found.suspects, rule);
    rule_set_add(&self->outcome->exercised, rule);
    LIST_ADD(self->outcome->findings, found);
    self->outcome->has_own_finding = true;
}

bool play_fall_short(play *self, const shortfall *unmet) {
    coproto_rule rule = rule_at_stake(self, unmet);
    if (is_decided(self) || finding_list_under(&self->outcome->findings, rule) != NULL) {
        return false;
    }
    coproto_rule cause = likely_cause(self);
    if (cause != COPROTO_RULE_NONE) {
        return play_skip(self, "line %u was not met, because %s is broken", self->current->line,
                         coproto_rule_id(cause));
    }
    if (unmet->is_missing && excuse(self, unmet)) {
        return false;
    }
    if (rule == COPROTO_RULE_NONE || coproto_rule_level(rule) == COPROTO_OPEN) {
        return play_skip(self, "%s %s at line %u, where no rule binds the relay", unmet->who->name,
                         unmet->problem, self->current->line);
    }
    add_finding(self, unmet, rule);
    return false;
}
