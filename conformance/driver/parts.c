/* Plays a scenario whose steps come a part at a time. */
#include "driver/play.h"
#include "script/sequel.h"

#include <stdlib.h>

/* No step of a part expects a line, and a client that has gone is needed only for its id. */
static void release_memory(play *self) {
    self->retired = 0;
    for (size_t i = 0; i < self->clients.count; i++) {
        script_client *each = self->clients.items[i];
        inbox_free(&each->received);
        each->received = (inbox){0};
        if (each->ended) {
            free(each->pacer.writes.items);
            each->pacer = (line_pacer){0};
            self->retired++;
        }
    }
}

static bool play_part(void *user, const scenario_part *part, size_t *last_step) {
    play *self = user;
    const step *steps = part->body->steps.items;
    size_t count = part->body->steps.count;
    free(self->slots);
    self->slots = memory_new(part->body->names.slot_count * sizeof(script_client *));
    for (size_t i = 0; i < part->known; i++) {
        self->slots[i] = self->clients.items[part->connections[i]];
    }
    self->body = part->body;
    self->steps_before = self->outcome->steps;
    size_t last_block = part->first_step;
    while (last_block + 1 + steps[last_block].block_length < count) {
        last_block += 1 + steps[last_block].block_length;
    }
    self->current = steps;
    bool goes_on = play_steps(self, steps + part->first_step, last_block - part->first_step);
    self->mode.racing = true;
    goes_on = goes_on && play_steps(self, steps + last_block, count - last_block);
    self->mode.racing = false;
    *last_step = (size_t)(self->current - steps);
    self->after_part.line = self->current->line;
    self->current = &self->after_part;
    self->body = self->played->body;
    release_memory(self);
    return goes_on;
}

bool play_parts(play *self) {
    scenario_sequel *sequel = self->played->sequel;
    text cause = {0};
    bool is_whole = sequel->play(sequel, play_part, self, &cause);
    if (cause.length > 0) {
        play_skip(self, "a part of it cannot be played: %s", cause.bytes);
    }
    self->outcome->share = (played_share){sequel->played, sequel->length, true};
    text_free(&cause);
    return is_whole;
}
