#include "transcript/not_judged.h"

static const struct {
    const char *id, *text;
} REASONS[NOT_JUDGED_REASONS] = {
    [NOT_JUDGED_STALLED] = {"stalled", "a client had stopped reading (O-21)"},
    [NOT_JUDGED_PAST_RATE] = {"past-rate", "the sender may have been past the packet rate (O-12)"},
    [NOT_JUDGED_AMBIGUOUS_LINE] = {"ambiguous-line", "parsers differ on what a line says (O-16)"},
    [NOT_JUDGED_GARBLED] = {"garbled", "a line from the relay could not be read"},
    [NOT_JUDGED_GAP] = {"gap", "the capture lacks bytes of the connection"},
    [NOT_JUDGED_EARLIER_CACHE] = {"earlier-cache", "the relay may have cached them earlier (O-7)"},
    [NOT_JUDGED_OUTSIDER] = {"outsider", "they concern a player that the capture lacks"},
    [NOT_JUDGED_CUT_OFF] = {"cut-off", "the connection had gone silent both ways"},
    [NOT_JUDGED_FORGOTTEN] = {"forgotten", "more was under way than the judge keeps"},
    [NOT_JUDGED_NOT_DUE] = {"not-due", "the transcript ended before their deadline"},
    [NOT_JUDGED_CLOCK_JUMP] = {"clock-jump", "the capture's clock jumped"},
    [NOT_JUDGED_EITHER_SHOULD] = {"either-should", "either of two SHOULDs could be at fault"},
    [NOT_JUDGED_LOST] = {"lost", "they were unreliable, and may have been lost on the way"},
};

const char *not_judged_id(not_judged_reason reason) {
    return REASONS[reason].id;
}

const char *not_judged_text(not_judged_reason reason) {
    return REASONS[reason].text;
}

uint64_t not_judged_total(const not_judged *counts) {
    uint64_t total = 0;
    for (int reason = 0; reason < NOT_JUDGED_REASONS; reason++) {
        total += counts->packets[reason];
    }
    return total;
}

void not_judged_add(not_judged *sum, const not_judged *more) {
    for (int reason = 0; reason < NOT_JUDGED_REASONS; reason++) {
        sum->packets[reason] += more->packets[reason];
    }
}
