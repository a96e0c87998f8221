#include "run/kept_findings.h"

#include "results/by_rule.h"

static bool stands_beside(const finding *should, const finding *must) {
    if (must == NULL) {
        return true;
    }
    bool came_first = should->time < must->time || (should->time == must->time && !should->overdue);
    bool only_stood_in = rule_set_has(&must->suspects, should->in_doubt);
    return came_first && !only_stood_in;
}

/* One that may hide a MUST has to be followed up, so it goes before an earlier one. */
static bool goes_before(const finding *one, const finding *other) {
    bool has_doubt = one->in_doubt != COPROTO_RULE_NONE;
    return has_doubt == (other->in_doubt != COPROTO_RULE_NONE) ? one < other : has_doubt;
}

static bool is_explained_by(const finding *should, const finding *other) {
    return other->rule != should->rule && rule_set_has(&should->suspects, other->rule) &&
           rule_count(&other->suspects) == 1;
}

/* Beside a rule that is certainly broken, a finding that may be that rule's too proves no second one. */
static bool stands(const finding_list *all, const finding *should, const finding *must) {
    for (size_t i = 0; i < all->count; i++) {
        if (is_explained_by(should, &all->items[i]) && stands_beside(&all->items[i], must)) {
            return false;
        }
    }
    return stands_beside(should, must);
}

bool finding_is_kept(const finding_list *all, size_t index) {
    const finding *found = &all->items[index];
    const finding *must = finding_list_first_must(all);
    if (coproto_rule_level(found->rule) == COPROTO_MUST) {
        return found == must;
    }
    for (size_t i = 0; i < all->count; i++) {
        const finding *rival = &all->items[i];
        if (rival->rule == found->rule && goes_before(rival, found) && stands(all, rival, must)) {
            return false;
        }
    }
    return stands(all, found, must);
}

void findings_drop_ambiguous(finding_list *all, not_judged *unjudged) {
    size_t kept = 0;
    for (size_t i = 0; i < all->count; i++) {
        finding *found = &all->items[i];
        if (coproto_rule_level(found->rule) == COPROTO_SHOULD && rule_count(&found->suspects) > 1) {
            unjudged->packets[NOT_JUDGED_EITHER_SHOULD]++;
            finding_free(found);
        } else {
            all->items[kept++] = *found;
        }
    }
    all->count = kept;
}
