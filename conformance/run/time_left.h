/* An estimate of how long a run will still take. */
#ifndef RUN_TIME_LEFT_H
#define RUN_TIME_LEFT_H

#include <coproto/limits.h>
#include <stddef.h>

/* A case that has not ended. */
typedef struct {
    bool is_slow;
    coproto_time least;  /* what its waits, or the pacing of its connections, must take */
    coproto_time played; /* for how long it has been under way, or 0 */
    unsigned steps;
} open_case;

/* How the run has gone since its opening cases. */
typedef struct {
    coproto_time elapsed;
    size_t quick_work_done; /* one for each case, and one for each of its steps */
    size_t lanes;
} run_pace;

/* Quick cases go on at the pace so far, and slow ones take what they must. It is 0 if there is nothing to
 * go by. */
coproto_time estimate_time_left(const open_case *cases, size_t count, run_pace pace);

#endif
