#include "judge/suspects.h"

#include "judge/parts.h"

coproto_rule suspect_traits(breach *broken, unsigned traits) {
    breach likely = BREACH(
        0, NULL, rule_if(traits & TRAIT_LONG, COPROTO_FRM_3), rule_if(traits & TRAIT_FAST, COPROTO_LIM_4),
        rule_if(traits & TRAIT_UNKNOWN_MEMBER, COPROTO_FRM_8), rule_if(traits & TRAIT_SPELLED, COPROTO_FRM_2),
        rule_if(traits & TRAIT_CUT, COPROTO_FRM_1), rule_if(traits & TRAIT_NEW_FORM, COPROTO_MSG_1));
    rule_set_merge(&broken->suspects, &likely.suspects);
    /* Every line has to be cut out of the stream, and member order and whole numbers are spellings too. */
    breach_suspect(broken, COPROTO_FRM_1);
    breach_suspect(broken, COPROTO_FRM_2);
    return likely.likeliest;
}

coproto_rule suspect_refusal(const judge *self, breach *broken, const client *sender, const sent_line *sent) {
    breach likely = BREACH(
        0, NULL,
        rule_if(sender->traffic.excess > 0 && sent->sent > sender->traffic.first_excess, COPROTO_LIM_8),
        rule_if(self->flood_until > sent->sent && sender->traffic.excess == 0, COPROTO_LIM_6),
        rule_if(sender->activation.tried_gameplay && !sender->activation.shown, COPROTO_SES_3),
        suspect_traits(broken, sent->traits));
    rule_set_merge(&broken->suspects, &likely.suspects);
    for (int i = 0; i < COPROTO_MAX_ACCEPTANCE_RULES; i++) {
        breach_suspect(broken, coproto_describe(sent->type)->rules.acceptance[i]);
    }
    bool after_long_line =
        sender->last_long_line != 0 && sender->last_long_line > sent->sent - self->settings.deadline;
    breach_suspect(broken, rule_if(coproto_record_has(&sent->members, COPROTO_PLAYER_ID), COPROTO_TRN_2));
    breach_suspect(broken, sent->refused.rule);
    breach_suspect(broken, rule_if(sent->number != 0, COPROTO_MSG_4));
    breach_suspect(broken, rule_if(after_long_line, COPROTO_FRM_3));
    breach_suspect(broken, rule_if(sender->activation.tried_gameplay, COPROTO_SES_3));
    return likely.likeliest;
}

coproto_rule suspect_invention(coproto_type type) {
    return rule_if(type == COPROTO_WORLD_STATE, COPROTO_HST_7);
}

void suspect_side_effects(const judge *self, breach *broken) {
    COPROTO_FOR_EACH_TYPE(type) {
        breach_suspect(broken, rule_if(self->spoofed_until[type] > self->now, COPROTO_SES_7));
    }
    bool is_outage = (broken->symptoms & (SYMPTOMS_OF_ABSENCE | SYMPTOM_CLOSE)) != 0;
    breach_suspect(broken, rule_if(is_outage && self->junk_until > self->now, COPROTO_FRM_9));
    for (size_t i = 0; i < self->part_count; i++) {
        const judge_hooks *hooks = self->parts[i].hooks;
        breach_suspect(broken, rule_if((broken->symptoms & hooks->shows_as) != 0, hooks->hidden_rule));
    }
    FOR_EACH_CLIENT(self, each) {
        breach_suspect(broken,
                       rule_if(each->sent_invalid_gameplay && !each->activation.answered, COPROTO_SES_4));
    }
}
