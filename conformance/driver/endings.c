/* How a scenario ends early: skipped, or with a finding of the script's own. */
#include "driver/play.h"
#include "driver/should_causes.h"

#include <coproto/descriptor.h>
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
    return play_skip(self, "line %u of its script cannot be played: %s", self->current->line,
                     text_string(&self->cause));
}

static bool is_missing(const shortfall *unmet) {
    return (unmet->seen & SYMPTOMS_OF_ABSENCE) != 0;
}

static coproto_rule rule_at_stake(const play *self, const shortfall *unmet) {
    if (self->current->rule != COPROTO_RULE_NONE) {
        return self->current->rule;
    }
    return self->played->first_rule != COPROTO_RULE_NONE ? self->played->first_rule : unmet->usual_rule;
}

static bool has_unlisted(const play *self, coproto_rule rule) {
    uint64_t listed = 0;
    for (size_t i = 0; i < self->outcome->findings.count; i++) {
        listed += self->outcome->findings.items[i].rule == rule;
    }
    return judge_result(self->judge)->breaches[rule] > listed;
}

/* The broken SHOULD that best accounts for what is unmet, or NULL. */
static finding *likeliest_cause(const play *self, const shortfall *unmet, coproto_rule at_stake,
                                should_cause *best) {
    unmet_expectation expectation = {unmet->seen,
                                     unmet->type,
                                     unmet->who->connection,
                                     at_stake,
                                     self->last_active_step.time,
                                     self->last_active_step.line};
    finding *likeliest = NULL;
    *best = (should_cause){0};
    for (size_t i = 0; i < self->outcome->findings.count; i++) {
        finding *should = &self->outcome->findings.items[i];
        should_cause cause =
            should_cause_of(&expectation, should, has_unlisted(self, should->rule), &self->outcome->record);
        if (cause.weight > best->weight) {
            *best = cause;
            likeliest = should;
        }
    }
    return likeliest;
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

bool play_skip_if_full(play *self, const script_client *who) {
    uint32_t capacity = self->settings->judging.limits.max_players;
    size_t players = 0;
    for (size_t i = 0; i < self->clients.count; i++) {
        const script_client *other = self->clients.items[i];
        players += other->ready && !other->left && !other->ended;
    }
    return who->ready || capacity == 0 || players < capacity ||
           play_skip(self, "it needs room for more players than the relay's %u", capacity);
}

/* Skips the scenario, and returns true, if the relay may have had good reason for what is missing. */
static bool excuse(play *self, const shortfall *unmet) {
    const script_client *who = unmet->who;
    const script_client *dropped = dropped_party(self, who);
    bool is_greeting = unmet->problem == NULL;
    if (who->left || who->stalled) {
        play_skip(self, "line %u of its script waits on `%s`, which has %s", self->current->line, who->name,
                  who->left ? "left" : "stopped reading");
    } else if (unmet->type == COPROTO_WELCOME && (is_greeting || !who->welcomed)) {
        play_skip(self, "the relay did not welcome `%s`", who->name);
    } else if (unmet->type == COPROTO_SESSION_READY && (is_greeting || !who->ready)) {
        bool knows_capacity = self->settings->judging.limits.max_players > 0;
        if (play_skip_if_full(self, who)) {
            play_skip(self, "the relay did not activate `%s`%s", who->name,
                      knows_capacity ? "" : "; if it is full, give its capacity with --max-players");
        }
    } else if (dropped != NULL) {
        play_skip(self, "the relay closed `%s`, which the case still needed (line %u)", dropped->name,
                  self->current->line);
    } else if (coproto_is_forwarded(unmet->type) &&
               self->outcome->unjudged.packets[NOT_JUDGED_PAST_RATE] > 0) {
        play_skip(self, "it sends more packets than the relay's rate, and some were dropped (line %u)",
                  self->current->line);
    }
    return self->outcome->skipped != NULL;
}

/* A case reports one finding of a rule, so this goes before the judge's, which are about something else. */
static void add_finding(play *self, const shortfall *unmet, coproto_rule rule) {
    finding found = {
        .symptoms = unmet->seen,
        .suspects = rule_set_of(rule),
        .rule = rule,
        .message = string_printf("`%s` %s", unmet->who->name, unmet->problem),
        .expected = memory_copy(unmet->expected, strlen(unmet->expected)),
        .actual = memory_copy(unmet->actual, strlen(unmet->actual)),
        .connection = unmet->who->connection,
        .time = link_now(self->link),
        .place = self->current->line,
        .overdue = is_missing(unmet),
    };
    rule_set_add(&self->outcome->exercised, rule);
    finding_list *findings = &self->outcome->findings;
    const finding *same_rule = finding_list_under(findings, rule);
    size_t index = same_rule != NULL ? (size_t)(same_rule - findings->items) : findings->count;
    LIST_ADD(*findings, found);
    memmove(findings->items + index + 1, findings->items + index,
            (findings->count - 1 - index) * sizeof found);
    findings->items[index] = found;
    self->outcome->has_own_finding = true;
}

/* On a slow network, even a line that was written to be legal can come too late for that. */
static bool is_allowed_by_extension(const play *self, const shortfall *unmet) {
    return (self->adapted_types >> unmet->type & 1) != 0 ||
           (is_missing(unmet) && judge_allows_refusal(self->judge, unmet->type, self->last_active_step.time));
}

bool play_allows_loss(play *self, const shortfall *unmet) {
    const script_client *who = unmet->who;
    coproto_rule rule = rule_at_stake(self, unmet);
    bool may_be_unreliable = unmet->type == COPROTO_NO_PACKET ||
                             coproto_type_delivery(unmet->type) == COPROTO_UNRELIABLE_SEQUENCED;
    /* These end the scenario with no finding, whether it was lost or not. */
    bool is_not_owed = who->left || who->stalled || dropped_party(self, who) != NULL ||
                       is_allowed_by_extension(self, unmet) || coproto_rule_level(rule) == COPROTO_OPEN;
    possible_loss loss = {{self->current->line, self->outcome->steps, UINT32_MAX, who->connection},
                          rule,
                          loss_evidence(self->longest_sequenced, self->has_sent_unreliably ? 2 : 1)};
    if (!play_has_messages(self) || !may_be_unreliable || is_not_owed ||
        loss_find(&self->settings->judging.not_lost, loss.name) != NULL) {
        return false;
    }
    loss_add(&self->outcome->losses, loss);
    return true;
}

static bool is_last_step(const play *self) {
    const script_body *body = self->body;
    return self->mode.round == 0 && self->current == &body->steps.items[body->steps.count - 1];
}

bool play_fall_short(play *self, const shortfall *unmet) {
    if (is_decided(self)) {
        return false;
    }
    unsigned line = self->current->line;
    coproto_rule rule = rule_at_stake(self, unmet);
    should_cause cause;
    finding *should = likeliest_cause(self, unmet, rule, &cause);
    if (cause.weight == CAUSE_CERTAIN) {
        bool is_the_point = rule_set_has(&should->suspects, rule) || is_last_step(self);
        return !is_the_point &&
               play_skip(self, "the relay did not do what the case builds on (line %u), because it breaks %s",
                         line, coproto_rule_id(should->rule));
    }
    if (is_missing(unmet) && excuse(self, unmet)) {
        return false;
    }
    if (is_allowed_by_extension(self, unmet)) {
        return play_skip(self, "`%s` %s (line %u), which an extension allows, but the case cannot go on",
                         unmet->who->name, unmet->problem, line);
    }
    if (rule == COPROTO_RULE_NONE || coproto_rule_level(rule) == COPROTO_OPEN) {
        return play_skip(self, "`%s` %s (line %u), which the rules allow, but the case cannot go on",
                         unmet->who->name, unmet->problem, line);
    }
    if (should == NULL || should->rule == rule) {
        add_finding(self, unmet, rule);
        return false;
    }
    if (coproto_rule_level(rule) == COPROTO_MUST && should->in_doubt == COPROTO_RULE_NONE) {
        should->in_doubt = rule;
        should->doubtful_place = cause.place;
    }
    return play_skip(self,
                     "the relay did not do what the case expects (line %u), perhaps because it breaks %s",
                     line, coproto_rule_id(should->rule));
}
