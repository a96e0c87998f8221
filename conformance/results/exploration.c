#include "results/exploration.h"

#include <stdlib.h>

void discovery_free(discovery *freed) {
    case_result_free(&freed->shown);
    free(freed->capture);
}

void exploration_free(exploration *freed) {
    for (size_t i = 0; i < freed->found.count; i++) {
        discovery_free(&freed->found.items[i]);
    }
    for (size_t i = 0; i < freed->notes.count; i++) {
        free(freed->notes.items[i]);
    }
    free(freed->found.items);
    free(freed->notes.items);
    free(freed->target);
}

verdict exploration_verdict(const exploration *done) {
    for (size_t i = 0; i < done->found.count; i++) {
        if (done->strict || finding_list_first_must(&done->found.items[i].shown.findings) != NULL) {
            return VERDICT_FAIL;
        }
    }
    if (done->found.count > 0) {
        return VERDICT_WARN;
    }
    return done->sessions > 0 ? VERDICT_PASS : VERDICT_SKIP;
}
