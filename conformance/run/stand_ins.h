/* Where relays are few, one scenario makes the points of many slow cases in one wait. If it is clean they
 * pass, and else each is played alone. */
#ifndef RUN_STAND_INS_H
#define RUN_STAND_INS_H

#include "run/case_queue.h"
#include "run/case_recorder.h"

/* Ends a recorded case in the queue. Those that are held back for it pass if it has, and else go on. */
void stand_in_end_case(const lane *on, case_queue *queue, case_recorder *recorder, size_t index);
/* Tells the progress watch which cases may never be played. */
void stand_in_note_spared(case_queue *queue, progress_watch *progress);

#endif
