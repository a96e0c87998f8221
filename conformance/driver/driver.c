/* What comes before and after a scenario's steps. */
#include "driver/play.h"
#include "script/sequel.h"

#include <stdlib.h>

/* A close that never reached the relay would leave a player there for the next scenario. */
enum { CLOSING_DEADLINES = 3 };

/* Leaves as well-behaved clients would, so that a relay which is used again is empty by then. */
static void clear_up(play *self) {
    for (size_t i = 0; i < self->clients.count; i++) {
        const script_client *who = self->clients.items[i];
        if (who->stalled && !who->ended) {
            link_set_reading(self->link, who->connection, true);
        }
        if (!who->left && !who->ended) {
            link_close(self->link, who->connection, false);
        }
    }
    coproto_time until = link_now(self->link) + play_close_allowance(self);
    while (self->clients.count > 0 && !clients_have_ended(&self->clients) && link_now(self->link) < until &&
           link_wait(self->link, until)) {
    }
    link_await_transit(self->link,
                       link_now(self->link) + CLOSING_DEADLINES * self->settings->judging.deadline);
    until = link_now(self->link) + self->settings->settle;
    while (link_now(self->link) < until && link_wait(self->link, until)) {
    }
}

static void ignore_event(void *user, const event *happened) {
    (void)user;
    (void)happened;
}

static char *reason_not_to_play(const scenario *played, const drive_settings *settings) {
    if (!scenario_fits(played, settings->judging.limits.transport)) {
        return string_printf(settings->judging.limits.transport == COPROTO_STREAM
                                 ? "it is about messages; give --transport gns"
                                 : "it is about the byte stream");
    }
    if (played->needs_capacity && settings->judging.limits.max_players == 0) {
        return string_printf("it needs the relay's capacity; give that with --max-players");
    }
    if (played->body->misfit != NULL) {
        /* The reader's complaint helps only a script's author. */
        return string_printf("it does not fit the relay's limits: %s",
                             played->built_in ? "it needs more room for players, or the standard limits"
                                              : played->body->misfit);
    }
    if (played->connections > PLAY_MAX_CLIENTS) {
        return string_printf("it would open %u connections, and the most is %d", played->connections,
                             PLAY_MAX_CLIENTS);
    }
    if (settings->pacer != NULL && played->needs_addresses) {
        return string_printf(NEEDS_SECOND_ADDRESS);
    }
    return NULL;
}

/* Waits before the first connection, so that no client of the scenario has to. False if interrupted. */
static bool await_attempts(const scenario *played, relay_link *link, const drive_settings *settings) {
    if (settings->pacer == NULL) {
        return true;
    }
    size_t wanted = played->named_addresses > 0 ? SIZE_MAX : played->connections;
    coproto_time free_at = attempt_pacer_announce(settings, wanted, link_now(link));
    link_listen(link, ignore_event, NULL);
    while (link_now(link) < free_at) {
        if (!link_wait(link, free_at)) {
            return false;
        }
    }
    return true;
}

/* $n starts over between scenarios, never within one. */
static uint32_t first_unique(const scenario *played, uint32_t wanted) {
    bool fits = wanted >= PLAY_FIRST_UNIQUE && wanted + played->body->unique_values <= PLAY_LAST_UNIQUE;
    return fits ? wanted : PLAY_FIRST_UNIQUE;
}

static void play_init(play *self) {
    judge_settings judging = self->settings->judging;
    judging.epoch = link_epoch(self->link);
    judging.names = &self->outcome->record;
    /* A finding that rests on the settle time is confirmed from the whole transcript. */
    self->keeps_only_recent = self->played->sequel != NULL && self->played->sequel->is_long;
    judging.ignore_settled |= self->keeps_only_recent;
    self->judge = judge_new(&judging);
    play_choose_hooks(self);
    if (self->settings->keep_delays) {
        judge_keep_delays(self->judge);
    }
    self->scope = (value_scope){.limits = &self->settings->judging.limits,
                                .lookup = play_lookup,
                                .user = self,
                                .cause = &self->cause};
    self->unique = first_unique(self->played, self->settings->first_unique) - 1;
    self->slots = memory_new(self->played->body->names.slot_count * sizeof(script_client *));
    self->addresses = memory_new(self->played->named_addresses * sizeof *self->addresses);
    for (size_t i = 0; i < self->played->named_addresses; i++) {
        self->addresses[i] = link_new_address(self->link);
    }
    self->last_event = self->clock_started = link_now(self->link);
}

static void play_free(play *self) {
    for (size_t i = 0; i < self->clients.count; i++) {
        play_free_client(self->clients.items[i]);
    }
    free(self->clients.items);
    free(self->slots);
    free(self->addresses);
    free(self->numbers.items);
    free(self->settle_times.items);
    cJSON_Delete(self->last_match);
    text_free(&self->cause);
    text_free(&self->last_line);
    judge_free(self->judge);
}

void driver_play(const scenario *played, relay_link *link, const drive_settings *settings,
                 drive_outcome *outcome) {
    *outcome = (drive_outcome){.skipped = reason_not_to_play(played, settings),
                               .next_unique = settings->first_unique};
    outcome->interrupted = outcome->skipped == NULL && !await_attempts(played, link, settings);
    if (outcome->skipped != NULL || outcome->interrupted) {
        return;
    }
    play self = {
        .played = played, .settings = settings, .link = link, .outcome = outcome, .body = played->body};
    link_listen(link, play_listen, &self);
    play_init(&self);
    outcome->played_out = played->sequel != NULL
                              ? play_parts(&self)
                              : play_steps(&self, played->body->steps.items, played->body->steps.count);
    play_conclude(&self);
    outcome->next_unique = self.unique + 1;
    clear_up(&self);
    outcome->lateness = link_lateness(link);
    link_listen(link, ignore_event, NULL);
    play_free(&self);
}

void drive_outcome_free(drive_outcome *outcome) {
    transcript_free(&outcome->record);
    finding_list_free(&outcome->findings);
    free(outcome->skipped);
    free(outcome->delays.items);
    free(outcome->losses.items);
    *outcome = (drive_outcome){0};
}
