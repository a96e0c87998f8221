#include "parser/expectation.h"

#include "support/forwarded_size.h"
#include "support/memory.h"

#include <coproto/descriptor.h>
#include <coproto/limits.h>
#include <ctype.h>
#include <string.h>

bool input_is_line(const text *input) {
    return input->length > 0 && input->length <= COPROTO_MAX_LINE &&
           memchr(input->bytes, '\n', input->length) == NULL;
}

static bool has_rare_spelling(const text *input, coproto_type type) {
    bool in_string = false;
    for (const char *at = input->bytes; at < input->bytes + input->length; at++) {
        bool is_exponent =
            tolower((unsigned char)*at) == 'e' && at > input->bytes && isdigit((unsigned char)at[-1]);
        /* The strings of a declared type may need their escapes. */
        if (in_string ? *at == '\\' && !coproto_is_declared(type)
                      : *at == ' ' || *at == '\t' || is_exponent) {
            return true;
        }
        in_string ^= *at == '"';
        at += *at == '\\';
    }
    return false;
}

/* By what is unusual about the line, which is all that is left of it once it has been shrunk. */
static coproto_rule rule_to_accept(const text *input, const coproto_packet *packet) {
    const coproto_type_rules *rules = &coproto_describe(packet->type)->rules;
    if (packet->type == COPROTO_KEEP_ALIVE) {
        return COPROTO_LIM_11;
    }
    if (packet->members.fate == COPROTO_SHOULD_ACCEPT) {
        return packet->members.fate_rule;
    }
    if ((packet->traits & COPROTO_TRAIT_UNKNOWN_MEMBER) != 0) {
        return COPROTO_FRM_8;
    }
    return has_rare_spelling(input, packet->type) ? COPROTO_FRM_2
           : rules->routing != COPROTO_RULE_NONE  ? rules->routing
                                                  : rules->acceptance[0];
}

static void add_fault(const coproto_packet *packet, text *reason) {
    const coproto_issue *issue = packet->issues;
    while (issue + 1 < packet->issues + packet->issue_count && issue->rule != packet->members.fate_rule) {
        issue++;
    }
    text_printf(reason, "%s%s%s", issue->path, issue->path[0] != '\0' ? ": " : "", issue->message);
}

expectation expectation_of(const text *input, text *reason) {
    coproto_packet packet;
    memory_require(coproto_validate(input->bytes, input->length, COPROTO_FROM_CLIENT, &packet));
    coproto_fate fate = packet.members.fate;
    expectation wanted = {.accepts = fate <= COPROTO_SHOULD_ACCEPT};
    /* A relay skips a blank line, may take a client's disconnect as a leave, and may refuse what would grow
     * too long. */
    if (fate >= COPROTO_SHOULD_REJECT && packet.issue_count > 0 && packet.type != COPROTO_DISCONNECT) {
        wanted.rule = packet.members.fate_rule;
    } else if (wanted.accepts &&
               forwarded_size_bound(input->bytes, input->length, packet.npc_count) <= COPROTO_MAX_LINE) {
        wanted.rule = rule_to_accept(input, &packet);
    }
    if (reason != NULL && wanted.accepts) {
        text_printf(reason, "a valid %s", coproto_type_name(packet.type));
    } else if (reason != NULL && wanted.rule != COPROTO_RULE_NONE) {
        add_fault(&packet, reason);
    }
    coproto_packet_free(&packet);
    return wanted;
}
