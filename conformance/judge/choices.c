#include "judge/choices.h"

_Static_assert(CHOICE_COUNT <= 64, "a choice_set has 64 bits");

static const struct {
    coproto_rule rule;
    const char *text;
} CHOICES[CHOICE_COUNT] = {
    [CHOICE_KEEPS_AFTER_REJECT] = {COPROTO_O_1, "keeps the sender of a rejected packet"},
    [CHOICE_CLOSES_AFTER_REJECT] = {COPROTO_O_1, "closes the sender of a rejected packet"},
    [CHOICE_CLOSES_AFTER_OVERSIZED] = {COPROTO_O_2, "closes the sender of an oversized line"},
    [CHOICE_SKIPS_OVERSIZED] = {COPROTO_O_2, "skips an oversized line"},
    [CHOICE_ACCEPTS_LONGEST_LINE] = {COPROTO_O_2, "accepts a line of 65,536 bytes"},
    [CHOICE_SAYS_GOODBYE] = {COPROTO_O_3, "sends sessionEnded before it closes"},
    [CHOICE_CLOSES_SILENTLY] = {COPROTO_O_3, "closes without sessionEnded"},
    [CHOICE_RESETS] = {COPROTO_O_3, "closes with a reset"},
    [CHOICE_REUSES_IDS] = {COPROTO_O_4, "reuses ids"},
    [CHOICE_NUMBERS_UNORDERED] = {COPROTO_O_4, "does not always number upward"},
    [CHOICE_OMITS_HOST] = {COPROTO_O_5, "leaves the host out of welcome while there is none"},
    [CHOICE_EMPTY_HOST] = {COPROTO_O_5, "sends null or 0 in welcome while there is no host"},
    [CHOICE_FORWARDS_UNKNOWN] = {COPROTO_O_6, "forwards unknown members"},
    [CHOICE_DROPS_UNKNOWN] = {COPROTO_O_6, "drops unknown members"},
    [CHOICE_FILLS_DEFAULTS] = {COPROTO_O_6, "fills in absent optional members"},
    [CHOICE_CATCHES_UP] = {COPROTO_O_7, "sends catch-up"},
    [CHOICE_REPEATS_HOST] = {COPROTO_O_8, "repeats worldStateHost"},
    [CHOICE_HOST_TO_PENDING] = {COPROTO_O_8, "sends worldStateHost to pending connections"},
    [CHOICE_READY_FOR_LEGACY] = {COPROTO_O_9, "sends sessionReady to legacy clients"},
    [CHOICE_READY_AGAIN] = {COPROTO_O_9, "answers a repeated hello"},
    [CHOICE_ANY_GAMEPLAY_ACTIVATES] = {COPROTO_O_10, "lets any gameplay packet activate"},
    [CHOICE_CLOSES_WHEN_FULL] = {COPROTO_O_11, "closes a connection that finds it full"},
    [CHOICE_PENDING_WHEN_FULL] = {COPROTO_O_11, "leaves a connection pending when full"},
    [CHOICE_DROPS_EXCESS] = {COPROTO_O_12, "drops packets past the rate"},
    [CHOICE_DEFERS_EXCESS] = {COPROTO_O_12, "reads packets past the rate later"},
    [CHOICE_EMPTY_SNAPSHOTS] = {COPROTO_O_13, "sends empty snapshots"},
    [CHOICE_DROPS_BAD_ENTRY] = {COPROTO_O_13, "drops a bad entry and forwards the rest"},
    [CHOICE_REJECTS_BAD_SNAPSHOT] = {COPROTO_O_13, "rejects a snapshot with a bad entry"},
    [CHOICE_MENDS_OPTIONAL] = {COPROTO_O_14, "mends a bad optional member"},
    [CHOICE_REJECTS_OPTIONAL] = {COPROTO_O_14, "rejects a packet with a bad optional member"},
    [CHOICE_FORWARDS_UNSCOPED_HIT] = {COPROTO_O_15, "forwards a hit whose sender has no scope"},
    [CHOICE_ACCEPTS_ODD_JSON] = {COPROTO_O_16, "accepts some unusual JSON"},
    [CHOICE_REJECTS_ODD_JSON] = {COPROTO_O_16, "rejects some unusual JSON"},
    [CHOICE_ZERO_IS_WORLDSPACE] = {COPROTO_O_17, "treats worldspace zero as a worldspace"},
    [CHOICE_OTHER_TYPES] = {COPROTO_O_18, "sends packets of other types"},
    [CHOICE_IGNORES_REJECTED_ACTIVITY] = {COPROTO_O_19, "does not count a rejected packet as activity"},
    [CHOICE_VAGUE_LEGACY_SCOPE] = {COPROTO_O_20, "shows everyone a legacy client with no worldspaceId"},
    [CHOICE_CLOSES_STALLED] = {COPROTO_O_21, "closes a client that has stopped reading"},
    [CHOICE_CLOSES_AFTER_EXCESS] = {COPROTO_O_22, "closes a client after an excess of packets"},
};

coproto_rule choice_rule(choice made) {
    return CHOICES[made].rule;
}

const char *choice_text(choice made) {
    return CHOICES[made].text;
}
