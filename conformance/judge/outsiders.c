#include "judge/outsiders.h"

#include "judge/clients.h"
#include "judge/excuses.h"

void outsiders_note(judge *self) {
    if (!self->verdict.saw_outsiders) {
        self->verdict.saw_outsiders = true;
        self->changed_since = 0;
    }
}

static bool is_unaccounted(const judge *self, uint32_t id) {
    if (self->verdict.saw_outsiders) {
        const client *holder = client_with_id(self, id);
        return holder == NULL || holder->leave.earliest != NEVER;
    }
    for (size_t i = 0; i < COUNT_OF(self->ids_given); i++) {
        if (self->ids_given[i] == id) {
            return false;
        }
    }
    return client_with_id(self, id) == NULL;
}

bool outsider_may_have_id(judge *self, uint32_t id) {
    if (!(self->settings.real_traffic || self->settings.window->lacks_players) || id == 0 ||
        !is_unaccounted(self, id)) {
        return false;
    }
    outsiders_note(self);
    excuse_grant(self, NULL,
                 (excuse){.kind = EXCUSE_OUTSIDER,
                          .during = {self->now, self->now + self->settings.deadline},
                          .reason = NOT_JUDGED_OUTSIDER});
    return true;
}
