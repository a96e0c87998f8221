/* Follows what the lanes of a run wait for, and shows it from a thread of its own, so that no wait is
 * silent. Any thread may call the notes. A NULL watch ignores every call. */
#ifndef RUN_PROGRESS_WATCH_H
#define RUN_PROGRESS_WATCH_H

#include "link/link.h"
#include "results/run_progress.h"
#include "script/script.h"

typedef struct {
    void (*show)(const run_progress *now); /* gets NULL at the end; NULL to show nothing */
    coproto_time delay, interval;          /* before the first call, and between two */
} progress_display;

typedef struct progress_watch progress_watch;

progress_watch *progress_watch_start(progress_display display, const target *relay,
                                     const scenario_list *scenarios);
void progress_watch_stop(progress_watch *self);

/* What a lane does from now on. `lane` only tells one from another. */
void progress_note_starting(progress_watch *self, const void *lane);
void progress_note_playing(progress_watch *self, const void *lane, const scenario *played);
void progress_note_pacing(progress_watch *self, const void *lane, coproto_time duration);
void progress_note_stopped(progress_watch *self, const void *lane);

/* The opening cases are over. */
void progress_note_opened(progress_watch *self);
/* Whether the case will probably end without being played. */
void progress_note_spared(progress_watch *self, size_t index, bool is_spared);
void progress_note_ended(progress_watch *self, size_t index);

#endif
