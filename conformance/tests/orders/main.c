/* Plays scenarios against a legal but awkward relay, once for each seed. Nothing is tried twice, so any
 * finding is a mistake in the scenario or in the judge. docs/proof.md has the method. */
#include "awkward_link.h"
#include "driver/driver.h"
#include "report/shared/wire_excerpt.h"
#include "script/profile.h"
#include "suite/generated.h"
#include "suite/select.h"

#include <coproto/relay.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_SKIPPED_PERCENT = 10 };
enum { ALL_HELD, SOME_DID_NOT, BAD_USAGE };

/* How one scenario fared over the seeds. */
typedef struct {
    unsigned failed, skipped;
    char *first_skip; /* its seed and reason */
} scenario_tally;

typedef struct {
    coproto_limits limits;
    scenario_list scenarios;
    scenario_tally *tallies; /* by scenario */
} sweep;

/* From the seed and the name alone, so that a scenario plays the same whatever else is selected. */
static random_source random_for(uint32_t seed, const char *name) {
    uint64_t state = seed;
    for (; *name != '\0'; name++) {
        state = state * 1000003 + (unsigned char)*name;
    }
    return (random_source){state};
}

static void play_once(const sweep *self, const scenario *played, const relay_habits *habits,
                      drive_outcome *outcome) {
    relay_link *link = awkward_link_start(&self->limits, habits, random_for(habits->seed, played->name));
    const drive_settings settings = {
        .judging = {.limits = self->limits,
                    .deadline = JUDGE_DEADLINE,
                    .fresh_relay = !habits->counts_as_used},
        .settle = habits_settle_time(habits),
    };
    driver_play(played, link, &settings, outcome);
    link_stop(link);
}

static void print_finding(uint32_t seed, const scenario *played, const drive_outcome *outcome) {
    const finding *found = &outcome->findings.items[0];
    printf("FINDING seed %u %s: %s %s (%s:%llu)\n  expected: %s\n  actual:   %s\n", seed, played->name,
           coproto_rule_id(found->rule), found->message, played->file, (unsigned long long)found->place,
           found->expected, found->actual);
    wire_steps steps = wire_steps_of(&outcome->record, found);
    wire_excerpt wire = wire_excerpt_of(&steps);
    wire_steps_free(&steps);
    for (size_t i = 0; i < wire.count; i++) {
        printf("  %s\n", wire.items[i]);
    }
    wire_excerpt_free(&wire);
}

/* Returns whether there was no finding, and little was skipped. */
static bool play_seed(sweep *self, uint32_t seed) {
    const relay_habits habits = habits_of_seed(seed);
    size_t failed = 0;
    size_t skipped = 0;
    for (size_t i = 0; i < self->scenarios.count; i++) {
        scenario_tally *tally = &self->tallies[i];
        drive_outcome outcome;
        play_once(self, &self->scenarios.items[i], &habits, &outcome);
        if (outcome.findings.count > 0) {
            failed++;
            tally->failed++;
            print_finding(seed, &self->scenarios.items[i], &outcome);
        } else if (outcome.skipped != NULL) {
            skipped++;
            if (tally->skipped++ == 0) {
                tally->first_skip = string_printf("seed %u: %s", seed, outcome.skipped);
            }
        }
        drive_outcome_free(&outcome);
    }
    bool skips_much = 100 * skipped > MOST_SKIPPED_PERCENT * self->scenarios.count;
    text described = {0};
    habits_describe(&habits, &described);
    printf("seed %u: %zu played, %zu with a finding, %zu skipped%s (%s)\n", seed, self->scenarios.count,
           failed, skipped, skips_much ? ", which is too many" : "", text_string(&described));
    fflush(stdout);
    text_free(&described);
    return failed == 0 && !skips_much;
}

static void print_tallies(const sweep *self) {
    for (size_t i = 0; i < self->scenarios.count; i++) {
        const scenario_tally *tally = &self->tallies[i];
        const char *name = self->scenarios.items[i].name;
        if (tally->failed > 0) {
            printf("%s: a finding under %u seeds\n", name, tally->failed);
        }
        if (tally->skipped > 0) {
            printf("%s: skipped under %u seeds; %s\n", name, tally->skipped, tally->first_skip);
        }
    }
}

static int play_seeds(sweep *self, uint32_t first, uint32_t last) {
    self->tallies = memory_new(self->scenarios.count * sizeof *self->tallies);
    uint32_t held = 0;
    for (uint32_t seed = first; seed <= last; seed++) {
        held += play_seed(self, seed);
    }
    print_tallies(self);
    printf("%u of %u seeds held\n", held, last - first + 1);
    for (size_t i = 0; i < self->scenarios.count; i++) {
        free(self->tallies[i].first_skip);
    }
    free(self->tallies);
    return held == last - first + 1 ? ALL_HELD : SOME_DID_NOT;
}

static bool read_seed(const char *word, uint32_t *seed) {
    char *end = NULL;
    unsigned long value = strtoul(word, &end, 10);
    *seed = (uint32_t)value;
    return end != word && *end == '\0' && value < UINT32_MAX;
}

int main(int argc, char **argv) {
    uint32_t first = 0;
    uint32_t last = 0;
    const char *profile = NULL;
    if (argc > 2 && strcmp(argv[1], "--profile") == 0) {
        profile = argv[2];
        argc -= 2;
        argv += 2;
    }
    if (argc < 3 || !read_seed(argv[1], &first) || !read_seed(argv[2], &last) || last < first) {
        fputs("Usage: orders [--profile FILE] FIRST_SEED LAST_SEED [SELECTOR...]\n", stderr);
        return BAD_USAGE;
    }
    sweep self = {.limits = coproto_limits_standard()};
    self.limits.max_players = COPROTO_DEFAULT_MAX_PLAYERS;
    text error = {0};
    int status = BAD_USAGE;
    if ((profile == NULL || profile_read_file(profile, &self.limits, &error)) &&
        suite_select(argv + 3, (size_t)argc - 3, &self.limits, &self.scenarios, &error) &&
        generated_fill_in(&self.scenarios, &self.limits, &error)) {
        status = play_seeds(&self, first, last);
    } else {
        fprintf(stderr, "orders: %s\n", text_string(&error));
    }
    scenario_list_free(&self.scenarios);
    text_free(&error);
    return status;
}
