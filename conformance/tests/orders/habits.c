#include "habits.h"

#include "support/memory.h"
#include "support/random.h"

#include <coproto/packet.h>

#define MS COPROTO_MILLISECOND

/* `welcome` has to come first, so it is queued only if everything is. */
static unsigned draw_queued_types(random_source *random) {
    static const unsigned ADDED_TYPES = ~0U << COPROTO_FIRST_DECLARED_TYPE;
    unsigned all = (1U << COPROTO_KNOWN_TYPES) - 1;
    unsigned some = (unsigned)random_below(random, all) & ~(1U << COPROTO_WELCOME);
    const unsigned sets[] = {all | ADDED_TYPES, ((1U << COPROTO_GAMEPLAY_TYPES) - 1) | ADDED_TYPES, some};
    return RANDOM_OF(random, sets);
}

/* Any few seeds in a row have every order of ids, and every span of delays. */
relay_habits habits_of_seed(uint32_t seed) {
    static const coproto_time DELAYS[][2] = {{0, MS / 10}, {5 * MS, 40 * MS}, {0, 3 * MS}, {0, 40 * MS}};
    static const coproto_time TICKS[] = {0, 0, 16 * MS, 50 * MS};
    /* A scenario opens at most 1,000 connections. The digits of 8 and 1,003 soon change in number. */
    static const uint32_t LOW_IDS[] = {1, 8, 2147483646};
    static const uint32_t HIGH_IDS[] = {1003, UINT32_MAX};
    random_source random = {seed};
    const coproto_time *delays = DELAYS[seed % COUNT_OF(DELAYS)];
    relay_habits habits = {
        .seed = seed, .ids = seed % ID_ORDERS, .shortest = delays[0], .longest = delays[1]};
    habits.first_id = habits.ids == IDS_DOWNWARD ? RANDOM_OF(&random, HIGH_IDS) : RANDOM_OF(&random, LOW_IDS);
    habits.tick = RANDOM_OF(&random, TICKS);
    habits.queued_types = habits.tick > 0 ? draw_queued_types(&random) : 0;
    habits.cuts_writes = random_one_in(&random, 2);
    habits.closes_by_reset = random_one_in(&random, 2);
    habits.resets_overtake = random_one_in(&random, 2);
    habits.counts_as_used = random_one_in(&random, 2);
    return habits;
}

coproto_time habits_settle_time(const relay_habits *habits) {
    return 2 * habits->longest + habits->tick + MS;
}

void habits_describe(const relay_habits *habits, text *out) {
    static const char *const IDS[ID_ORDERS] = {"upward", "downward", "at random", "lowest free",
                                               "from a few"};
    text_printf(out, "ids %s, delays of %g to %g ms", IDS[habits->ids], (double)habits->shortest / MS,
                (double)habits->longest / MS);
    if (habits->tick > 0) {
        text_printf(out, ", a tick of %g ms for", (double)habits->tick / MS);
    }
    for (coproto_type type = 0; (int)type < COPROTO_KNOWN_TYPES; type++) {
        if ((habits->queued_types >> type & 1) != 0) {
            text_printf(out, " %s", coproto_type_name(type));
        }
    }
    text_printf(out, "%s%s%s%s", habits->cuts_writes ? ", cut writes" : "",
                habits->closes_by_reset ? ", closes by reset" : "",
                habits->resets_overtake ? ", resets overtake" : "", habits->counts_as_used ? ", used" : "");
}
