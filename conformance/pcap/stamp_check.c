#include "pcap/stamp_check.h"

#include "pcap/stretches.h"

static coproto_time larger(coproto_time a, coproto_time b) {
    return a > b ? a : b;
}

static void note_lateness(stamp_check *late, coproto_time by, bool is_stored_so) {
    late->late_samples += is_stored_so;
    if (by > SMALL_STEP) {
        late->very_late += is_stored_so;
        return;
    }
    late->lateness = larger(late->lateness, by);
    late->stored_lateness = larger(late->stored_lateness, is_stored_so ? by : 0);
}

static void take_acknowledgement(stamp_check *other, const segment *piece) {
    int32_t beyond = other->segments > 0 ? sequence_distance(other->reach, piece->acknowledged) : 1;
    other->answers++;
    if (beyond == 0) {
        note_lateness(other, other->reached_at - piece->time, false);
    } else if (beyond > 0 && other->awaited_at == 0) {
        other->awaited = piece->acknowledged;
        other->awaited_at = piece->time;
    }
}

void stamp_check_take(stamp_check *own, stamp_check *other, const segment *piece) {
    uint32_t reach = segment_reach(piece);
    bool has_bytes = piece->length > 0 || segment_has(piece, SEGMENT_SYN | SEGMENT_FIN);
    if (segment_has(piece, own->segments > 0 ? SEGMENT_RST | SEGMENT_SYN : SEGMENT_RST)) {
        return;
    }
    if (own->segments > 0 && piece->sequence == own->reach) {
        coproto_time step_back = own->reached_at - piece->time;
        own->runs_backward |= step_back > 0 && step_back <= SMALL_STEP;
    }
    if (own->segments++ == 0 || (has_bytes && sequence_distance(own->reach, reach) > 0)) {
        if (own->awaited_at != 0 && has_bytes && sequence_distance(reach, own->awaited) >= 0) {
            note_lateness(own, piece->time - own->awaited_at, true);
        }
        own->awaited_at = sequence_distance(reach, own->awaited) > 0 ? own->awaited_at : 0;
        own->reach = reach;
        own->reached_at = has_bytes ? piece->time : 0;
    }
    if (segment_has(piece, SEGMENT_ACK)) {
        take_acknowledgement(other, piece);
    }
}

void stamp_check_add(stamp_check *sum, const stamp_check *more) {
    sum->lateness = larger(sum->lateness, more->lateness);
    sum->stored_lateness = larger(sum->stored_lateness, more->stored_lateness);
    sum->very_late += more->very_late;
    sum->runs_backward |= more->runs_backward;
    sum->segments += more->segments;
    sum->late_samples += more->late_samples;
    sum->answers += more->answers;
}
