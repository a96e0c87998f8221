#include "run/time_left.h"

typedef struct {
    size_t work;
    coproto_time sum, longest;
} case_group;

static coproto_time longer(coproto_time a, coproto_time b) {
    return a > b ? a : b;
}

coproto_time estimate_time_left(const open_case *cases, size_t count, run_pace pace) {
    case_group quick = {0};
    case_group started = {0};
    case_group queued = {0};
    for (size_t i = 0; i < count; i++) {
        case_group *slow = cases[i].played > 0 ? &started : &queued;
        case_group *group = cases[i].is_slow ? slow : &quick;
        coproto_time left = longer(cases[i].least - cases[i].played, 0);
        group->work += 1 + cases[i].steps;
        group->sum += left;
        group->longest = longer(group->longest, left);
    }
    coproto_time lanes = longer((coproto_time)pace.lanes, 1);
    coproto_time each = pace.quick_work_done > 0 ? pace.elapsed / (coproto_time)pace.quick_work_done : 0;
    coproto_time for_quick = longer(each * (coproto_time)quick.work, quick.sum / lanes);
    /* A slow case that has not started waits for a lane, which it gets after the quick ones. */
    coproto_time for_queued =
        queued.work > 0 ? longer(queued.longest, (queued.sum + started.sum) / lanes) : 0;
    return longer(started.longest, for_quick + for_queued);
}
