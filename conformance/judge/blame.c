#include "judge/blame.h"

#include "judge/clients.h"

enum { FINDINGS_PER_RULE = 10, SHOWN_BYTES = 240 };

breach breach_of(const char *fault, const coproto_rule *rules, size_t count) {
    breach broken = {.fault = fault};
    for (size_t i = count; i-- > 0;) {
        if (rules[i] != COPROTO_RULE_NONE) {
            broken.rule = rules[i];
            rule_set_add(&broken.suspects, rules[i]);
        }
    }
    return broken;
}

coproto_rule blame_delivery_rule(coproto_type type) {
    static const coproto_rule RULES[COPROTO_GAMEPLAY_TYPES] = {[COPROTO_TRANSFORM] = COPROTO_TRN_1,
                                                               [COPROTO_NPC_STATE] = COPROTO_NPC_1,
                                                               [COPROTO_WORLD_STATE] = COPROTO_WLD_1,
                                                               [COPROTO_COMBAT_HIT] = COPROTO_CMB_1};
    return RULES[type];
}

coproto_rule blame_traits(breach *broken, unsigned traits) {
    breach likely =
        BREACH(NULL, rule_if(traits & TRAIT_LONG, COPROTO_FRM_3), rule_if(traits & TRAIT_FAST, COPROTO_LIM_4),
               rule_if(traits & TRAIT_UNKNOWN_MEMBER, COPROTO_FRM_8),
               rule_if(traits & TRAIT_SPELLED, COPROTO_FRM_2), rule_if(traits & TRAIT_CUT, COPROTO_FRM_1));
    rule_set_merge(&broken->suspects, &likely.suspects);
    /* Every line has to be cut out of the stream, and member order and whole numbers are spellings too. */
    rule_set_add(&broken->suspects, COPROTO_FRM_1);
    rule_set_add(&broken->suspects, COPROTO_FRM_2);
    return likely.rule;
}

coproto_rule blame_refusal(const judge *self, breach *broken, const client *sender, const action *sent) {
    static const coproto_rule PROMISES[COPROTO_GAMEPLAY_TYPES][6] = {
        [COPROTO_TRANSFORM] = {COPROTO_TRN_3, COPROTO_TRN_4, COPROTO_TRN_5, COPROTO_TRN_6, COPROTO_WLD_7},
        [COPROTO_NPC_STATE] = {COPROTO_NPC_2},
        [COPROTO_WORLD_STATE] = {COPROTO_WLD_3, COPROTO_WLD_4},
        [COPROTO_COMBAT_HIT] = {COPROTO_CMB_2, COPROTO_CMB_4},
    };
    breach likely = BREACH(
        NULL, rule_if(sender->traffic.excess > 0 && sent->sent > sender->traffic.first_excess, COPROTO_LIM_8),
        rule_if(self->flood_until > sent->sent && sender->traffic.excess == 0, COPROTO_LIM_6),
        rule_if(sender->activation.tried_gameplay && !sender->activation.shown, COPROTO_SES_3),
        blame_traits(broken, sent->traits));
    rule_set_merge(&broken->suspects, &likely.suspects);
    if (is_gameplay(sent->type)) {
        breach promises = breach_of(NULL, PROMISES[sent->type], COUNT_OF(PROMISES[0]));
        rule_set_merge(&broken->suspects, &promises.suspects);
    }
    if (coproto_record_has(&sent->members, COPROTO_PLAYER_ID)) {
        rule_set_add(&broken->suspects, COPROTO_TRN_2);
    }
    if (sender->last_long_line != 0 && sender->last_long_line > sent->sent - self->settings.deadline) {
        rule_set_add(&broken->suspects, COPROTO_FRM_3);
    }
    if (sender->activation.tried_gameplay) {
        rule_set_add(&broken->suspects, COPROTO_SES_3);
    }
    return likely.rule;
}

/* Rules about the state that a repeated hello must leave alone. */
static bool concerns_session_state(coproto_rule rule) {
    return (rule >= COPROTO_INT_1 && rule <= COPROTO_HST_6) || rule == COPROTO_SES_1 ||
           rule == COPROTO_SES_2 || rule == COPROTO_SES_6 || rule == COPROTO_TRN_2 || rule == COPROTO_WLD_1 ||
           rule == COPROTO_WLD_2 || rule == COPROTO_NPC_1 || rule == COPROTO_NPC_2 || rule == COPROTO_NPC_5 ||
           rule == COPROTO_CMB_3 || rule == COPROTO_CMB_7;
}

/* A MUST is not reported where a broken SHOULD would explain it. */
static coproto_rule milder_explanation(const judge *self, coproto_rule rule, const occasion *seen) {
    if (seen->missing && rule != COPROTO_TRN_10 && self->stall_until > self->now) {
        return COPROTO_FRM_15;
    }
    FOR_EACH_CLIENT(self, each) {
        bool recent = each->frowned_on.rule == COPROTO_SES_12 && each->frowned_on.until > self->now;
        bool involved = each == seen->at || each == seen->about || recent;
        if (each->repeated_hello && involved && concerns_session_state(rule)) {
            return COPROTO_SES_12;
        }
    }
    return rule;
}

/* What some client did lately, and may have upset the relay. */
static void suspect_side_effects(const judge *self, rule_set *suspects, const occasion *seen) {
    for (int type = 0; type < COPROTO_KNOWN_TYPES; type++) {
        if (self->spoofed_until[type] > self->now) {
            rule_set_add(suspects, COPROTO_SES_7);
        }
    }
    if (self->junk_until > self->now && (seen->missing || seen->actual != NULL)) {
        rule_set_add(suspects, COPROTO_FRM_9);
    }
    FOR_EACH_CLIENT(self, each) {
        if (each->sent_invalid_gameplay && !each->activation.answered) {
            rule_set_add(suspects, COPROTO_SES_4);
        }
    }
}

static char *describe_message(judge *self, const char *fault, const occasion *seen) {
    text message = {0};
    text_printf(&message, "%s ", client_label(self, seen->at));
    for (; *fault != '\0'; fault++) {
        if (*fault == '@') {
            text_add_string(&message,
                            seen->about != NULL ? client_label(self, seen->about) : "an unknown player");
        } else {
            text_add(&message, fault, 1);
        }
    }
    return message.bytes;
}

static char *describe_expected(const occasion *seen) {
    text expected = {0};
    if (seen->expected != NULL) {
        text_add_string(&expected, seen->expected);
    } else {
        text_add_string(&expected, seen->missing ? "a copy of " : "no such packet");
    }
    if (seen->cause != NULL) {
        text_add_string(&expected, seen->missing && seen->expected == NULL ? "" : ", after ");
        text_add_printable(&expected, seen->cause->excerpt, seen->cause->excerpt_length, SHOWN_BYTES);
    }
    return expected.bytes;
}

static char *describe_actual(const judge *self, const occasion *seen) {
    text actual = {0};
    if (seen->actual != NULL) {
        text_add_string(&actual, seen->actual);
    } else if (seen->missing) {
        text_printf(&actual, "none within %.3g s", (double)self->settings.deadline / COPROTO_SECOND);
    } else {
        text_add_printable(&actual, self->line, self->line_length, SHOWN_BYTES);
    }
    return actual.bytes;
}

finding blame_describe(judge *self, breach broken, const occasion *seen) {
    finding found = {
        .rule = milder_explanation(self, broken.rule, seen),
        .message = describe_message(self, broken.fault, seen),
        .expected = describe_expected(seen),
        .actual = describe_actual(self, seen),
        .connection = seen->at->connection,
        .time = self->clock,
        .place = seen->place != 0 ? seen->place : self->place,
        .overdue = seen->missing,
    };
    if (seen->missing && seen->cause != NULL) {
        found.place = seen->cause->place;
        found.time = self->settings.real_traffic ? seen->cause->sent : found.time;
    }
    rule_set_add(&found.suspects, found.rule);
    if (found.rule != broken.rule) {
        if (coproto_rule_level(broken.rule) == COPROTO_SHOULD) {
            rule_set_add(&found.suspects, broken.rule);
        }
        return found;
    }
    if (coproto_rule_binds_relay(found.rule)) {
        suspect_side_effects(self, &broken.suspects, seen);
    }
    FOR_EACH_RULE(rule) {
        if (rule_set_has(&broken.suspects, rule) &&
            coproto_rule_level(rule) == coproto_rule_level(found.rule)) {
            rule_set_add(&found.suspects, rule);
        }
    }
    return found;
}

void blame_record(judge *self, finding found) {
    note_exercised(self, found.rule);
    self->failed |= coproto_rule_level(found.rule) == COPROTO_MUST;
    if (++self->verdict.breaches[found.rule] > FINDINGS_PER_RULE) {
        finding_free(&found);
        return;
    }
    LIST_ADD(self->verdict.findings, found);
}

void blame(judge *self, breach broken, const occasion *seen) {
    if (broken.rule == COPROTO_RULE_NONE) {
        return;
    }
    if (self->verdict.breaches[broken.rule] >= FINDINGS_PER_RULE) {
        self->verdict.breaches[broken.rule]++;
    } else {
        blame_record(self, blame_describe(self, broken, seen));
    }
}

void blame_sender(judge *self, client *sender, const action *sent, breach broken, const char *expected) {
    text line = {0};
    text_add_printable(&line, sent->excerpt, sent->excerpt_length, sent->excerpt_length);
    blame(self, broken, &(occasion){.at = sender, .expected = expected, .actual = line.bytes});
    text_free(&line);
}
