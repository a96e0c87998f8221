#include "driver/should_tests.h"

#include <coproto/packet.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    text line;
    LIST(const event *) parts;
    bool has_joined;
} sender;

static void add_should(rule_set *tested, coproto_rule rule) {
    if (rule != COPROTO_RULE_NONE && coproto_rule_level(rule) == COPROTO_SHOULD) {
        rule_set_add(tested, rule);
    }
}

rule_set should_tests_of_line(const char *line, size_t length, bool *has_joined) {
    rule_set tested = {0};
    coproto_packet packet;
    memory_require(coproto_validate(line, length, COPROTO_FROM_CLIENT, &packet));
    add_should(&tested, packet.members.fate_rule);
    for (size_t i = 0; i < packet.issue_count; i++) {
        add_should(&tested, packet.issues[i].rule);
    }
    if (packet.type == COPROTO_KEEP_ALIVE) {
        rule_set_add(&tested, COPROTO_LIM_11);
    }
    if ((packet.type == COPROTO_KEEP_ALIVE || packet.type == COPROTO_UNKNOWN_TYPE) && !*has_joined) {
        rule_set_add(&tested, COPROTO_SES_8);
    }
    if (packet.type == COPROTO_HELLO && *has_joined) {
        rule_set_add(&tested, COPROTO_SES_12);
    }
    if (packet.type == COPROTO_TRANSFORM && packet.usable && !*has_joined) {
        rule_set_add(&tested, COPROTO_SES_9);
    }
    *has_joined |= packet.usable && (packet.type == COPROTO_HELLO || packet.type == COPROTO_TRANSFORM);
    coproto_packet_free(&packet);
    return tested;
}

static void add_tests(should_test_list *found, const event *const *parts, size_t count, rule_set tested,
                      const rule_set *wanted) {
    FOR_EACH_RULE(rule) {
        for (size_t i = 0; i < count && rule_set_has(&tested, rule) && rule_set_has(wanted, rule); i++) {
            LIST_ADD(*found, (should_test){rule, parts[i], parts[count - 1]->place});
        }
    }
}

static void take_write(should_test_list *found, sender *from, const event *sent, const rule_set *wanted) {
    for (const char *at = sent->bytes, *end = at + sent->length; at < end;) {
        const char *feed = event_packet_end(sent, at);
        text_add(&from->line, at, (size_t)((feed != NULL ? feed : end) - at));
        LIST_ADD(from->parts, sent);
        if (feed == NULL) {
            return;
        }
        add_tests(found, from->parts.items, from->parts.count,
                  should_tests_of_line(from->line.bytes, from->line.length, &from->has_joined), wanted);
        text_clear(&from->line);
        from->parts.count = 0;
        at = feed + 1;
    }
}

should_test_list should_tests_in(const transcript *record, const rule_set *rules) {
    should_test_list found = {0};
    LIST(sender) senders = {0};
    for (size_t i = 0; i < record->events.count; i++) {
        const event *happened = &record->events.items[i];
        while (senders.count <= happened->connection) {
            LIST_ADD(senders, (sender){0});
        }
        if (happened->kind == EVENT_SEND) {
            take_write(&found, &senders.items[happened->connection], happened, rules);
        } else if (happened->kind == EVENT_STALL) {
            add_tests(&found, &happened, 1, rule_set_of(COPROTO_FRM_15), rules);
        }
    }
    for (size_t i = 0; i < senders.count; i++) {
        sender *each = &senders.items[i];
        add_tests(&found, each->parts.items, each->parts.count, rule_set_of(COPROTO_FRM_12), rules);
        text_free(&each->line);
        free(each->parts.items);
    }
    free(senders.items);
    return found;
}
