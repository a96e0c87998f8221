#include "explore/session_play.h"

#include "explore/reproducer_script.h"
#include "run/doubts.h"
#include "run/loss_replays.h"

#include <stdlib.h>

typedef struct {
    lane *on;
    const scenario *played;
    play_terms terms;
    text *error;
} single_try;

static bool play_once(void *user, const omissions *left_out, trial *result) {
    single_try *self = user;
    if (!trial_prepare(self->on, self->played, self->error)) {
        return false;
    }
    self->terms.left_out = left_out;
    loss_list not_lost = {0};
    bool started = loss_replays_play(self->on, self->played, self->terms, &not_lost, result, self->error);
    free(not_lost.items);
    if (result->relay != RELAY_SERVING) {
        lane_retire_used(self->on);
    }
    return started;
}

bool session_play(lane *on, const session *played, coproto_rule aim, play_terms terms, trial *result,
                  text *error) {
    text script = {0};
    scenario_list read = {0};
    bool started = true;
    *result = (trial){0};
    if (aim != COPROTO_RULE_NONE) {
        reproducer_script_write(played, aim, NULL, &script);
    } else {
        session_write(played, &script, NULL);
    }
    text mistake = {0};
    if (script_read_text("session", script.bytes, script.length, &on->relay.limits, &read, &mistake)) {
        /* Whether it gets a new relay is up to the caller. */
        read.items[0].wants_fresh_relay = false;
        single_try self = {on, &read.items[0], terms, error};
        started = doubts_play_out(on, self.played, play_once, &self, result);
    } else {
        result->outcome.skipped = mistake.bytes;
    }
    scenario_list_free(&read);
    text_free(&script);
    return started;
}
