#include "story.h"

#include "judge/judge.h"
#include "support/text.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    judge *judging;
    coproto_time now;
} story;

static void feed(story *told, event_kind kind, uint32_t connection, char *bytes) {
    for (char *quote = bytes; (quote = strchr(quote, '\'')) != NULL;) {
        *quote = '"';
    }
    told->now += COPROTO_MILLISECOND;
    judge_feed(told->judging, &(event){.kind = kind,
                                       .time = told->now,
                                       .place = (uint64_t)told->now,
                                       .connection = connection,
                                       .bytes = bytes,
                                       .length = strlen(bytes)});
    free(bytes);
}

static void join(story *told, uint32_t connection, const char *ids) {
    char *rest = NULL;
    long id = strtol(ids, &rest, 10);
    long host = strtol(rest, NULL, 10);
    feed(told, EVENT_OPEN, connection, string_printf("127.0.1.%u", connection));
    feed(told, EVENT_RECEIVE, connection,
         string_printf("{'type':'welcome','playerId':%ld,'worldStateHostPlayerId':%ld}\n", id,
                       host == id ? 0 : host));
    feed(told, EVENT_SEND, connection, string_printf("{'type':'hello','protocolVersion':2}\n"));
    feed(told, EVENT_RECEIVE, connection,
         string_printf("{'type':'sessionReady','worldStateHostPlayerId':%ld}\n", host));
    feed(told, EVENT_SETTLED, 0, memory_new(1));
}

static void take_step(story *told, const char *step) {
    uint32_t connection = (uint32_t)(step[0] - '0');
    if (step[0] == '+') {
        told->now += strtol(step, NULL, 10) * COPROTO_MILLISECOND;
        judge_advance(told->judging, told->now);
    } else if (strcmp(step, "settle") == 0) {
        feed(told, EVENT_SETTLED, 0, memory_new(1));
    } else if (step[1] != ' ') {
        feed(told, step[1] == '>' ? EVENT_SEND : EVENT_RECEIVE, connection, string_printf("%s\n", step + 3));
    } else if (step[2] == 'j') {
        join(told, connection, step + strlen("0 join"));
    } else if (step[2] == 'o') {
        feed(told, EVENT_OPEN, connection, string_printf("127.0.1.%u", connection));
    } else {
        feed(told, step[2] == 'c' ? EVENT_CLIENT_CLOSE : EVENT_RELAY_CLOSE, connection, memory_new(1));
    }
}

void story_assert(bool of_clients, const char *rules, const char *const *steps, const char *file, int line) {
    judge_settings settings = {.limits = coproto_limits_standard(),
                               .deadline = JUDGE_DEADLINE,
                               .fresh_relay = true,
                               .real_traffic = of_clients};
    settings.limits.max_players = 3;
    story told = {.judging = judge_new(&settings)};
    for (; *steps != NULL; steps++) {
        take_step(&told, *steps);
    }
    judge_finish(told.judging, told.now + JUDGE_DEADLINE + COPROTO_MILLISECOND);
    const finding_list *findings = &judge_result(told.judging)->findings;
    rule_set broken = {0};
    for (size_t i = 0; i < findings->count; i++) {
        rule_set_add(&broken, findings->items[i].rule);
    }
    text found = {0};
    FOR_EACH_RULE(rule) {
        if (rule_set_has(&broken, rule) && coproto_rule_binds_relay(rule) != of_clients) {
            text_printf(&found, "%s%s", found.length > 0 ? " " : "", coproto_rule_id(rule));
        }
    }
    _assert_string_equal(text_string(&found), rules, file, line);
    text_free(&found);
    judge_free(told.judging);
}
