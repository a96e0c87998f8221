#include "parser/differences.h"

#include "parser/shrink.h"
#include "support/clock.h"

enum { MOST_SHRINKS = 20, ALLOWANCES_TO_SHRINK = 2, HASTE = 10 };

typedef struct {
    differences *all;
    coproto_time until;
    expectation broken; /* of a wrong answer */
    outage failure;
} search;

static text copy_of(const text *original) {
    text copy = {0};
    text_add(&copy, original->bytes, original->length);
    return copy;
}

static void keep(difference *slot, difference found) {
    bool is_better = !slot->is_found || (found.recurs && !slot->recurs);
    difference_free(is_better ? slot : &found);
    *slot = is_better ? found : *slot;
}

static search begin_search(differences *all) {
    return (search){.all = all, .until = clock_now() + ALLOWANCES_TO_SHRINK * all->allowance};
}

/* A line that is wrongly rejected may come down to another rule, but not to a lesser one. */
static bool is_answered_wrongly(void *user, const text *input) {
    const search *self = user;
    questioner *asking = self->all->asking;
    if (clock_now() > self->until) {
        return false;
    }
    expectation wanted = expectation_of(input, NULL);
    bool is_alike = wanted.rule != COPROTO_RULE_NONE && wanted.accepts == self->broken.accepts &&
                    (wanted.accepts ? coproto_rule_level(wanted.rule) >= coproto_rule_level(self->broken.rule)
                                    : wanted.rule == self->broken.rule);
    return is_alike && questioner_ask(asking, input, 1, self->all->allowance) &&
           asking->reply.failure == OUTAGE_NONE && asking->reply.accepted.items[0] != wanted.accepts;
}

void differences_note_answer(differences *self, const text *input, bool accepted) {
    expectation wanted = expectation_of(input, NULL);
    if (wanted.rule == COPROTO_RULE_NONE) {
        return;
    }
    rule_tally *tally = &self->rules[wanted.rule];
    if (accepted == wanted.accepts) {
        tally->right++;
        if (wanted.rule == COPROTO_TRN_3 || wanted.rule == COPROTO_FRM_5) {
            questioner_note_refusal(self->asking, input);
        }
        return;
    }
    tally->wrong++;
    if (tally->shortest.recurs || tally->shrinks++ >= MOST_SHRINKS) {
        return;
    }
    search shrinking = begin_search(self);
    shrinking.broken = wanted;
    difference found = {
        .is_found = true, .input = copy_of(input), .recurs = is_answered_wrongly(&shrinking, input)};
    if (found.recurs) {
        shrink_input(&found.input, is_answered_wrongly, &shrinking);
    }
    coproto_rule rule = expectation_of(&found.input, NULL).rule;
    keep(&self->rules[rule].shortest, found);
}

static bool fails_within(const search *self, const text *input, coproto_time allowance) {
    questioner *asking = self->all->asking;
    return questioner_ask(asking, input, 1, allowance) && asking->reply.failure == self->failure;
}

/* A hang is given little time here, and the result gets all of it afterwards. */
static bool fails_alike(void *user, const text *input) {
    const search *self = user;
    return clock_now() <= self->until &&
           fails_within(self, input, self->all->allowance / (self->failure == OUTAGE_HANG ? HASTE : 1));
}

difference differences_last_outage(const differences *self, const text *input) {
    return (difference){.is_found = true,
                        .input = copy_of(input),
                        .what = copy_of(&self->asking->reply.what),
                        .output = copy_of(&self->asking->output)};
}

void differences_note_outage(differences *self, const text *input) {
    search shrinking = begin_search(self);
    shrinking.failure = self->asking->reply.failure;
    difference *slot = &self->outages[shrinking.failure];
    if (slot->recurs) {
        return;
    }
    difference found = differences_last_outage(self, input);
    text shorter = copy_of(input);
    shrink_input(&shorter, fails_alike, &shrinking);
    if (fails_within(&shrinking, &shorter, self->allowance)) {
        difference_free(&found);
        found = differences_last_outage(self, &shorter);
        found.recurs = true;
    }
    keep(slot, found);
    text_free(&shorter);
}

void difference_free(difference *freed) {
    text_free(&freed->input);
    text_free(&freed->what);
    text_free(&freed->output);
    *freed = (difference){0};
}

void differences_free(differences *self) {
    for (size_t i = 0; i < COUNT_OF(self->rules); i++) {
        difference_free(&self->rules[i].shortest);
    }
    for (size_t i = 0; i < COUNT_OF(self->outages); i++) {
        difference_free(&self->outages[i]);
    }
}
