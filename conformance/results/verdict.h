/* How a case, or all that a command tested, came out. */
#ifndef RESULTS_VERDICT_H
#define RESULTS_VERDICT_H

typedef enum { VERDICT_PASS, VERDICT_WARN, VERDICT_FAIL, VERDICT_SKIP } verdict;

static inline const char *verdict_name(verdict outcome) {
    static const char *const NAMES[] = {
        [VERDICT_PASS] = "pass", [VERDICT_WARN] = "warn", [VERDICT_FAIL] = "fail", [VERDICT_SKIP] = "skip"};
    return NAMES[outcome];
}

#endif
