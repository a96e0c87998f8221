#include "story.h"

#include "support/text.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    judge *judging;
    coproto_time now;
    bool cut, jumped, has_messages;
} story;

static const struct {
    const char *words;
    event happens;
} PLAIN_STEPS[] = {
    {" close", {.kind = EVENT_CLIENT_CLOSE}},  {" reset", {.kind = EVENT_CLIENT_CLOSE, .reset = true}},
    {" dropped", {.kind = EVENT_RELAY_CLOSE}}, {" aborted", {.kind = EVENT_RELAY_CLOSE, .reset = true}},
    {" stall", {.kind = EVENT_STALL}},         {" resume", {.kind = EVENT_RESUME}},
};

/* Moves past `words` if the text starts with them. */
static bool take(const char **rest, const char *words) {
    bool starts = strncmp(*rest, words, strlen(words)) == 0;
    *rest += starts ? strlen(words) : 0;
    return starts;
}

static long long take_number(const char **rest) {
    char *end = NULL;
    long long number = strtoll(*rest, &end, 10);
    if (end == *rest) {
        fail_msg("a story lacks a number at \"%s\"", *rest);
    }
    *rest = end;
    return number;
}

static void feed(story *told, uint32_t connection, event happened) {
    told->now += COPROTO_MILLISECOND;
    happened.time = told->now;
    happened.follows_clock_jump = told->jumped;
    told->jumped = false;
    happened.place = (uint64_t)told->now;
    happened.connection = connection;
    happened.bytes = happened.bytes != NULL ? happened.bytes : "";
    happened.length = strlen(happened.bytes);
    judge_feed(told->judging, &happened);
}

static void spell_out(text *out, const char *written) {
    while (*written != '\0') {
        if (take(&written, "<pad ")) {
            size_t length = (size_t)take_number(&written);
            text tail = {0};
            assert_true(take(&written, ">"));
            spell_out(&tail, written);
            assert_true(out->length + tail.length <= length);
            text_printf(out, "%*s", (int)(length - out->length - tail.length), "");
            text_free(&tail);
        } else if (take(&written, "<")) {
            long long times = take_number(&written);
            assert_true(take(&written, "*"));
            size_t length = strcspn(written, ">");
            for (; times > 0; times--) {
                text_add(out, written, length);
            }
            written += length;
            assert_true(take(&written, ">"));
        } else {
            text_add(out, *written == '\'' ? "\"" : written, 1);
            written++;
        }
    }
}

static void transfer(story *told, uint32_t connection, event_kind kind, const char *written,
                     const char *ending) {
    text bytes = {0};
    envelope message = {.is_message = told->has_messages, .is_unreliable = take(&written, "? ")};
    if (take(&written, "#")) {
        coproto_type family = strstr(written, "npcState") != NULL ? COPROTO_NPC_STATE : COPROTO_TRANSFORM;
        coproto_header_write((coproto_header){family, (uint32_t)take_number(&written)}, message.header);
        message.header_length = COPROTO_HEADER_SIZE;
        assert_true(take(&written, " "));
    }
    spell_out(&bytes, written);
    text_add_string(&bytes, told->has_messages ? "" : ending);
    feed(told, connection, (event){.kind = kind, .message = message, .bytes = text_string(&bytes)});
    text_free(&bytes);
}

static void open_connection(story *told, uint32_t connection, const char *rest) {
    bool midway = take(&rest, " midway");
    char *address =
        take(&rest, " from ") ? string_printf("%s", rest) : string_printf("127.0.1.%u", connection);
    feed(told, connection, (event){.kind = EVENT_OPEN, .midway = midway, .bytes = address});
    free(address);
}

static void arrive(story *told, uint32_t connection, const char *rest, bool says_hello) {
    long long id = take_number(&rest);
    long long host = take_number(&rest);
    char *welcome = string_printf("{'type':'welcome','playerId':%lld,'worldStateHostPlayerId':%lld}", id,
                                  says_hello && host == id ? 0 : host);
    char *ready = string_printf("{'type':'sessionReady','worldStateHostPlayerId':%lld}", host);
    open_connection(told, connection, rest);
    transfer(told, connection, EVENT_RECEIVE, welcome, "\n");
    if (says_hello) {
        transfer(told, connection, EVENT_SEND, "{'type':'hello','protocolVersion':2}", "\n");
        transfer(told, connection, EVENT_RECEIVE, ready, "\n");
        feed(told, 0, (event){.kind = EVENT_SETTLED});
    }
    free(welcome);
    free(ready);
}

static void leave_gap(story *told, uint32_t connection, event_kind kind, const char *rest) {
    coproto_time until = told->now + (1 + take_number(&rest)) * COPROTO_MILLISECOND;
    feed(told, connection, (event){.kind = kind, .until = until});
}

static void take_connection_step(story *told, const char *step) {
    const char *rest = step;
    uint32_t connection = (uint32_t)take_number(&rest);
    for (size_t i = 0; i < COUNT_OF(PLAIN_STEPS); i++) {
        if (strcmp(rest, PLAIN_STEPS[i].words) == 0) {
            feed(told, connection, PLAIN_STEPS[i].happens);
            return;
        }
    }
    if (*rest == '>' || *rest == '<') {
        event_kind kind = *rest++ == '>' ? EVENT_SEND : EVENT_RECEIVE;
        const char *ending = take(&rest, "~") ? "" : "\n";
        assert_true(take(&rest, " "));
        transfer(told, connection, kind, rest, ending);
    } else if (take(&rest, " open")) {
        open_connection(told, connection, rest);
    } else if (take(&rest, " pending")) {
        arrive(told, connection, rest, false);
    } else if (take(&rest, " join")) {
        arrive(told, connection, rest, true);
    } else if (take(&rest, " send gap")) {
        leave_gap(told, connection, EVENT_SEND_GAP, rest);
    } else if (take(&rest, " receive gap")) {
        leave_gap(told, connection, EVENT_RECEIVE_GAP, rest);
    } else {
        fail_msg("a story has the unknown step \"%s\"", step);
    }
}

static void take_step(story *told, const char *step) {
    if (take(&step, "+")) {
        told->now += take_number(&step) * COPROTO_MILLISECOND;
        judge_advance(told->judging, told->now);
    } else if (strcmp(step, "settle") == 0) {
        feed(told, 0, (event){.kind = EVENT_SETTLED});
    } else if (strcmp(step, "jump") == 0) {
        told->jumped = true;
    } else if (strcmp(step, "awaits") == 0 || strcmp(step, "awaits nothing") == 0) {
        assert_int_equal(judge_owed_until(told->judging) != 0, strcmp(step, "awaits") == 0);
    } else if (strcmp(step, "cut") == 0) {
        told->cut = true;
    } else {
        take_connection_step(told, step);
    }
}

static void take_numbered_step(story *told, const char *step, long long number) {
    text numbered = {0};
    for (; *step != '\0'; step++) {
        if (*step == '@') {
            text_printf(&numbered, "%lld", number);
        } else {
            text_add(&numbered, step, 1);
        }
    }
    take_step(told, text_string(&numbered));
    text_free(&numbered);
}

/* Returns the "next" that ends the loop. */
static const char *const *take_loop(story *told, const char *range, const char *const *body) {
    long long first = take_number(&range);
    long long last = take_number(&range);
    assert_true(first <= last);
    const char *const *step = body;
    for (long long number = first; number <= last; number++) {
        for (step = body; strcmp(*step, "next") != 0; step++) {
            take_numbered_step(told, *step, number);
        }
    }
    return step;
}

static bool take_setting(judge_settings *settings, const char *step) {
    if (take(&step, "capacity ")) {
        settings->limits.max_players = (uint32_t)take_number(&step);
    } else if (take(&step, "deadline ")) {
        settings->deadline = (coproto_time)take_number(&step) * COPROTO_MILLISECOND;
    } else if (strcmp(step, "used relay") == 0) {
        settings->fresh_relay = false;
    } else if (strcmp(step, "real traffic") == 0) {
        settings->real_traffic = true;
    } else if (take(&step, "extension ")) {
        assert_int_not_equal(coproto_extension_named(step), 0);
        coproto_use_extensions(coproto_extensions_in_use() | coproto_extension_named(step));
    } else if (strcmp(step, "messages") == 0) {
        settings->limits.transport = COPROTO_MESSAGES;
    } else if (strcmp(step, "no legacy") == 0) {
        settings->limits.legacy_activation = false;
    } else {
        return false;
    }
    return true;
}

judge *story_judge(const char *const *steps) {
    judge_settings settings = {
        .limits = coproto_limits_standard(), .deadline = JUDGE_DEADLINE, .epoch = 1.8e9, .fresh_relay = true};
    settings.limits.max_players = 3;
    coproto_use_extensions(0);
    while (*steps != NULL && take_setting(&settings, *steps)) {
        steps++;
    }
    story told = {.judging = judge_new(&settings),
                  .has_messages = settings.limits.transport == COPROTO_MESSAGES};
    for (; *steps != NULL; steps++) {
        const char *step = *steps;
        if (take(&step, "for ")) {
            steps = take_loop(&told, step, steps + 1);
        } else {
            take_step(&told, step);
        }
    }
    judge_finish(told.judging, told.cut ? told.now : told.now + settings.deadline + COPROTO_MILLISECOND);
    return told.judging;
}

void story_assert(bool of_clients, const char *rules, const char *const *steps, const char *file, int line) {
    judge *judging = story_judge(steps);
    const finding_list *findings = &judge_result(judging)->findings;
    text found = {0};
    FOR_EACH_RULE(rule) {
        if (finding_list_under(findings, rule) != NULL && coproto_rule_binds_relay(rule) != of_clients) {
            text_printf(&found, "%s%s", found.length > 0 ? " " : "", coproto_rule_id(rule));
        }
    }
    _assert_string_equal(text_string(&found), rules, file, line);
    text_free(&found);
    judge_free(judging);
}
