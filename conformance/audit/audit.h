/* Judges a capture, and sums up what happened in it. */
#ifndef AUDIT_AUDIT_H
#define AUDIT_AUDIT_H

#include "capture/capture.h"
#include "judge/judge.h"
#include "results/results.h"

/* Follows an audit. Any of its functions may be NULL. */
typedef struct {
    void *user;
    /* Before the judge has the event. Returns false to end the audit there. */
    bool (*event)(void *user, const event *next, judge *judging, const capture_info *info);
    void (*id)(void *user, uint32_t connection, uint32_t id);
    void (*host)(void *user, uint32_t id, coproto_time since);
} audit_observer;

typedef struct {
    const opened_capture *capture;
    const coproto_limits *limits; /* NULL for the capture's own, or else the standard ones */
    uint32_t max_players;         /* 0 to leave it as the limits have it */
    double patience;
    coproto_time from, until; /* judges only that part of it; the second is 0 for no end */
    audit_observer observer;
    int (*interrupted)(void); /* optional: once it is not 0, the rest of the capture is left out */
} audit_request;

/* Fills in all of `results` but `strict`. Free them whatever it returns. */
bool audit_run(audit_request asked, run_results *results, text *error);

#endif
