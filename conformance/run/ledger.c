#include "run/ledger.h"

#include <stdlib.h>

#define LEAST_SETTLE COPROTO_MILLISECOND
#define FIRST_SETTLE (5 * COPROTO_MILLISECOND)
#define BRISK_DEADLINE (100 * COPROTO_MILLISECOND)

static coproto_time stretched(const ledger *shared, coproto_time allowance) {
    return (coproto_time)((double)allowance * shared->patience);
}

void ledger_init(ledger *shared, double patience) {
    *shared = (ledger){.patience = patience};
    shared->settle = shared->settle_ceiling = stretched(shared, FIRST_SETTLE);
    pthread_mutex_init(&shared->lock, NULL);
}

void ledger_init_measured(ledger *shared, ledger *measured) {
    ledger_init(shared, measured->patience);
    pthread_mutex_lock(&measured->lock);
    shared->settle = measured->settle;
    shared->settle_ceiling = measured->settle_ceiling;
    shared->broken_plain = measured->broken_plain;
    shared->plain_peers = measured->plain_peers;
    pthread_mutex_unlock(&measured->lock);
}

void ledger_free(ledger *shared) {
    pthread_mutex_destroy(&shared->lock);
}

static int compare_times(const void *a, const void *b) {
    coproto_time left = *(const coproto_time *)a;
    coproto_time right = *(const coproto_time *)b;
    return (left > right) - (left < right);
}

void ledger_calibrate(ledger *shared, coproto_time *delays, size_t count) {
    if (count == 0) {
        return;
    }
    qsort(delays, count, sizeof *delays, compare_times);
    /* The longest is as likely to be this machine's doing as the relay's. */
    coproto_time usual = delays[count > 4 ? count - 2 : count - 1];
    pthread_mutex_lock(&shared->lock);
    shared->settle = stretched(shared, usual * 3 / 2 + LEAST_SETTLE);
    shared->settle_ceiling = 2 * shared->settle + stretched(shared, 2 * FIRST_SETTLE);
    pthread_mutex_unlock(&shared->lock);
}

coproto_time ledger_settle(ledger *shared) {
    pthread_mutex_lock(&shared->lock);
    coproto_time settle = shared->settle;
    pthread_mutex_unlock(&shared->lock);
    return settle;
}

void ledger_lengthen_settle(ledger *shared) {
    pthread_mutex_lock(&shared->lock);
    coproto_time longer = shared->settle * 5 / 4;
    shared->settle = longer < shared->settle_ceiling ? longer : shared->settle_ceiling;
    pthread_mutex_unlock(&shared->lock);
}

coproto_time ledger_brisk_deadline(ledger *shared) {
    coproto_time full = stretched(shared, JUDGE_DEADLINE);
    coproto_time shortened = stretched(shared, BRISK_DEADLINE) + 3 * ledger_settle(shared);
    return shortened < full ? shortened : full;
}

coproto_time ledger_deadline(ledger *shared, bool brisk) {
    pthread_mutex_lock(&shared->lock);
    bool shorten = brisk && shared->timeouts > 0;
    pthread_mutex_unlock(&shared->lock);
    return shorten ? ledger_brisk_deadline(shared) : stretched(shared, JUDGE_DEADLINE);
}

static coproto_rule first_suspect_in(const finding *found, const rule_set *rules) {
    if (rule_set_has(rules, found->rule)) {
        return found->rule;
    }
    FOR_EACH_RULE(rule) {
        if (rule_set_has(&found->suspects, rule) && rule_set_has(rules, rule)) {
            return rule;
        }
    }
    return COPROTO_RULE_NONE;
}

/* A rule that fails on plain packets explains more than the scenario's own, and that more than a guess. */
static coproto_rule likeliest_rule(const ledger *shared, const scenario *played, const finding *found) {
    coproto_rule rule = first_suspect_in(found, &shared->broken_plain);
    bool is_as_likely =
        rule == COPROTO_RULE_NONE || (rule_set_has(&shared->plain_peers, played->first_rule) &&
                                      !rule_set_has(&shared->broken_plain, played->first_rule));
    if (is_as_likely && rule_set_has(&found->suspects, played->first_rule)) {
        rule = played->first_rule;
    }
    if (rule == COPROTO_RULE_NONE) {
        rule = first_suspect_in(found, &played->rules);
    }
    return rule != COPROTO_RULE_NONE ? rule : found->rule;
}

void ledger_attribute(ledger *shared, const scenario *played, finding_list *findings) {
    const finding *must = finding_list_first_must(findings);
    coproto_time cutoff = must != NULL ? must->time : COPROTO_NEVER;
    rule_set seen = {0};
    size_t kept = 0;
    pthread_mutex_lock(&shared->lock);
    for (size_t i = 0; i < findings->count; i++) {
        finding found = findings->items[i];
        found.rule = likeliest_rule(shared, played, &found);
        bool stands =
            &findings->items[i] == must || (coproto_rule_level(found.rule) == COPROTO_SHOULD &&
                                            found.time <= cutoff && (found.time < cutoff || !found.overdue));
        if (stands && !rule_set_has(&seen, found.rule)) {
            rule_set_add(&seen, found.rule);
            findings->items[kept++] = found;
        } else {
            finding_free(&found);
        }
    }
    pthread_mutex_unlock(&shared->lock);
    findings->count = kept;
}

bool ledger_has_confirmed(ledger *shared, coproto_rule rule) {
    pthread_mutex_lock(&shared->lock);
    bool confirmed = rule_set_has(&shared->confirmed, rule);
    pthread_mutex_unlock(&shared->lock);
    return confirmed;
}

/* These would take over every lost packet of their type, whatever more exact rule is broken. */
static bool explains_any_loss(coproto_rule rule) {
    return rule == COPROTO_TRN_1 || rule == COPROTO_WLD_1 || rule == COPROTO_NPC_1 || rule == COPROTO_CMB_1;
}

void ledger_confirm(ledger *shared, const finding_list *findings, const scenario *plain) {
    pthread_mutex_lock(&shared->lock);
    for (size_t i = 0; i < findings->count; i++) {
        rule_set_add(&shared->confirmed, findings->items[i].rule);
        shared->timeouts += findings->items[i].overdue;
        if (plain != NULL && !explains_any_loss(findings->items[i].rule)) {
            rule_set_add(&shared->broken_plain, findings->items[i].rule);
            rule_set_merge(&shared->plain_peers, &plain->rules);
        }
    }
    pthread_mutex_unlock(&shared->lock);
}

unsigned ledger_count(ledger *shared, unsigned *counter) {
    pthread_mutex_lock(&shared->lock);
    unsigned sum = ++*counter;
    pthread_mutex_unlock(&shared->lock);
    return sum;
}
