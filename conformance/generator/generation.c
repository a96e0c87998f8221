#include "generator/generation.h"

#include "dialect/hello.h"

char *generation_hello(void) {
    return hello_is_declared() ? "{\"type\":\"hello\",\"protocolVersion\":2$(hello)}"
                               : "{\"type\":\"hello\",\"protocolVersion\":2}";
}

bool participant_is_any(const participant *candidate) {
    return !candidate->is_group;
}

bool participant_is_playing(const participant *candidate) {
    return candidate->open && candidate->active;
}

bool participant_is_pending(const participant *candidate) {
    return candidate->open && !candidate->active;
}

bool participant_is_safe(const participant *candidate) {
    return candidate->open && candidate->joined && !candidate->may_be_closed;
}

int participant_pick(generation *self, participant_filter *picks) {
    int chosen = -1;
    size_t seen = 0;
    for (unsigned i = 0; i < self->participant_count; i++) {
        if (!self->participants[i].is_group && picks(&self->participants[i]) &&
            random_one_in(&self->source, ++seen)) {
            chosen = (int)i;
        }
    }
    return chosen;
}

void participant_note_active(generation *self, int who) {
    self->participants[who].active = true;
    self->host = self->host < 0 ? who : self->host;
}
