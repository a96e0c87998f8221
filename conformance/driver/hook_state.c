/* What the extensions' client hooks know: their state, and what their clients have heard. */
#include "driver/adapting.h"

#include <string.h>

/* For a line that no settle time has followed. */
#define USUAL_HANDLING (200 * COPROTO_MILLISECOND)

void *play_hook_state(const play *self, script_client *who, size_t number) {
    if (who->of_extension[number] == NULL) {
        who->of_extension[number] = memory_new(self->hooks[number]->client_size);
    }
    return who->of_extension[number];
}

coproto_time play_handled_by(const play *self, coproto_time sent) {
    coproto_time handled = sent + USUAL_HANDLING;
    for (size_t i = self->settle_times.count; i-- > 0 && self->settle_times.items[i] > sent;) {
        handled = self->settle_times.items[i];
    }
    return handled;
}

void play_note_adapted(play *self, coproto_type type) {
    self->adapted_types |= UINT64_C(1) << type;
}

void play_overhear(play *self, script_client *who, const char *line, size_t length) {
    for (size_t i = 0; i < self->hook_count; i++) {
        const char *type = self->hooks[i]->heard_type;
        if (type == NULL ||
            (memmem(line, length, type, strlen(type)) == NULL && memchr(line, '\\', length) == NULL)) {
            continue;
        }
        coproto_packet packet;
        memory_require(coproto_validate(line, length, COPROTO_FROM_RELAY, &packet));
        if (packet.type == coproto_type_find(type)) {
            self->hooks[i]->hear(self, who, play_hook_state(self, who, i), &packet);
        }
        coproto_packet_free(&packet);
    }
}
