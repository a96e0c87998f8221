/* No transcript crashes or stalls the judge, and its findings are printable text.
 *
 *   o  open      > <  a line to or from the relay    c C  the client or the relay closes
 *   s  settled   z Z  stall, resume                  t T  time passes
 *
 * An input that starts with m is of messages, where a line may start with the digit of a header's number, and
 * then with ? if it is unreliable. */
#include "judge/judge.h"
#include "support/characters.h"
#include "targets/commands.h"
#include "targets/extensions.h"
#include "targets/target.h"

static bool is_printable(const char *string) {
    size_t left = strlen(string);
    for (size_t length; (length = visible_character_length(string, left)) > 0; left -= length) {
        string += length;
    }
    return left == 0;
}

static void make_message(event *happened) {
    happened->message.is_message = true;
    if (happened->length > 0 && *happened->bytes >= '0' && *happened->bytes <= '9') {
        bool is_snapshot = memmem(happened->bytes, happened->length, "npcs", 4) != NULL;
        /* The ten numbers go most of the way round. */
        uint32_t number = (uint32_t)(*happened->bytes++ - '0') * (UINT32_MAX / 10);
        happened->length--;
        coproto_header_write((coproto_header){is_snapshot ? COPROTO_NPC_STATE : COPROTO_TRANSFORM, number},
                             happened->message.header);
        happened->message.header_length = COPROTO_HEADER_SIZE;
    }
    happened->message.is_unreliable = happened->length > 0 && *happened->bytes == '?';
    happened->bytes += happened->message.is_unreliable;
    happened->length -= happened->message.is_unreliable;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    use_extensions_for(data, size);
    static const char LETTERS[] = {
        [EVENT_OPEN] = 'o',        [EVENT_SEND] = '>',  [EVENT_RECEIVE] = '<', [EVENT_CLIENT_CLOSE] = 'c',
        [EVENT_RELAY_CLOSE] = 'C', [EVENT_STALL] = 'z', [EVENT_RESUME] = 'Z',  [EVENT_SETTLED] = 's'};
    judge_settings settings = {
        .limits = coproto_limits_standard(), .deadline = JUDGE_DEADLINE, .fresh_relay = size % 2 == 0};
    /* Low limits, which a short input can pass. */
    settings.limits.max_players = (uint32_t)(size % 3);
    settings.limits.packet_rate = 4;
    settings.limits.attempts_per_window = 2;
    settings.limits.transport = size > 0 && *data == 'm' ? COPROTO_MESSAGES : COPROTO_STREAM;
    judge *judging = judge_new(&settings);
    uint32_t connections[CLIENT_COUNT] = {0};
    uint32_t opened = 0;
    coproto_time now = 0;
    for (command next; command_next(&data, &size, &next);) {
        const char *letter = memchr(LETTERS, next.letter, sizeof LETTERS);
        if (next.letter == 'o') {
            connections[next.client] = opened++;
        }
        if (letter != NULL) {
            event happened = {.kind = (event_kind)(letter - LETTERS),
                              .time = now,
                              .connection = connections[next.client],
                              .bytes = next.rest,
                              .length = next.length};
            if (settings.limits.transport == COPROTO_MESSAGES && event_has_traffic(&happened)) {
                make_message(&happened);
            }
            judge_feed(judging, &happened);
        } else {
            now += command_milliseconds(&next) * COPROTO_MILLISECOND;
            judge_advance(judging, now);
            REQUIRE(judge_owed_until(judging) < now + 3600 * COPROTO_SECOND && judge_host(judging) < opened);
        }
    }
    judge_finish(judging, now + JUDGE_DEADLINE);
    const finding_list *findings = &judge_result(judging)->findings;
    for (size_t i = 0; i < findings->count; i++) {
        const finding *found = &findings->items[i];
        REQUIRE(coproto_rule_level(found->rule) != COPROTO_OPEN && found->rule != COPROTO_RULE_NONE);
        REQUIRE(is_printable(found->message) && is_printable(found->expected) && is_printable(found->actual));
    }
    judge_free(judging);
    return 0;
}
