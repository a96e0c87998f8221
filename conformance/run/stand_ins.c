#include "run/stand_ins.h"

/* One that would be skipped under these limits, whatever the relay does, has to say so itself. */
static bool fits_limits(const lane *on, const scenario *played) {
    lane reference = lane_on_reference(on);
    text error = {0};
    memory_require(lane_start(&reference, &error));
    drive_outcome outcome;
    lane_play(&reference, played, SIMULATED_TERMS, &outcome);
    bool fits = outcome.played_out;
    drive_outcome_free(&outcome);
    lane_stop(&reference);
    return fits;
}

static void credit(const lane *on, case_queue *queue, case_recorder *recorder, size_t index) {
    const scenario *all = queue->scenarios->items;
    const case_result *ended = &recorder->results->cases.items[index];
    if (ended->outcome != VERDICT_PASS || ended->is_cut_short) {
        return;
    }
    size_t passed = 0;
    for (size_t i = 0; i < queue->scenarios->count; i++) {
        if (scenario_stands_for(&all[index], &all[i]) && case_queue_is_held(queue, i) &&
            fits_limits(on, &all[i]) && case_queue_take_named(queue, all[i].name) == i) {
            case_recorder_credit(recorder, i, all[index].name);
            passed++;
        }
    }
    if (passed > 0) {
        case_recorder_note(recorder,
                           string_printf("Relays were few, so %s made the points of %zu slow cases in "
                                         "one wait. Select one of them to play it alone.",
                                         all[index].name, passed));
    }
}

void stand_in_end_case(const lane *on, case_queue *queue, case_recorder *recorder, size_t index) {
    if (queue->scenarios->items[index].stands_for.count == 0) {
        case_queue_end(queue, index);
        return;
    }
    credit(on, queue, recorder, index);
    case_queue_end(queue, index);
    stand_in_note_spared(queue, recorder->progress);
}

void stand_in_note_spared(case_queue *queue, progress_watch *progress) {
    for (size_t i = 0; i < queue->scenarios->count; i++) {
        progress_note_spared(progress, i, case_queue_may_spare(queue, i));
    }
}
