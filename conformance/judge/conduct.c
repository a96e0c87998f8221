#include "judge/conduct.h"

#include "judge/findings.h"
#include "judge/host_conduct.h"
#include "judge/session.h"

void conduct_check(judge *self, client *sender, const sent_line *sent) {
    if (!self->settings.real_traffic) {
        return;
    }
    note_exercised(self, COPROTO_CLN_1);
    host_conduct_sent(self, sender, sent);
    coproto_rule rule = sent->members.fate_rule;
    /* A client knows only what it was told, and a gap may hide that. */
    bool may_think_so = sender->conduct.thinks_it_is_host != NO;
    uint32_t rate = self->settings.limits.packet_rate;
    if (sent->members.fate == COPROTO_MUST_REJECT && rule != COPROTO_RULE_NONE &&
        coproto_rule_level(rule) == COPROTO_MUST && sent->type != COPROTO_DISCONNECT) {
        text fault = {0};
        text_printf(&fault, "sent a line that %s rejects", coproto_rule_id(rule));
        report_sender(self, sender, sent, BREACH(SYMPTOM_CLIENT_CONDUCT, fault.bytes, COPROTO_CLN_1),
                      "a well-formed packet");
        text_free(&fault);
    } else if (sent->is_mistyped) {
        report_sender(self, sender, sent,
                      BREACH(SYMPTOM_CLIENT_CONDUCT, "sent a member of the wrong kind", COPROTO_CLN_1),
                      "a well-formed packet");
    } else if (is_host_only(sent->type) && !may_think_so &&
               !session_may_be_host(self, sender, sent->sent, sent->sent)) {
        report_sender(self, sender, sent,
                      BREACH(SYMPTOM_CLIENT_CONDUCT,
                             "sent a host's packet, and was never told that it is host", COPROTO_CLN_1),
                      "no such packet");
    } else if (sender->traffic.past_rate == rate + 1U) {
        /* A smaller excess may be packets that bunched up on their way. */
        report_sender(
            self, sender, sent,
            BREACH(SYMPTOM_CLIENT_CONDUCT, "sent far more packets than the rate allows", COPROTO_CLN_1),
            "no more than the packet rate");
    }
}
