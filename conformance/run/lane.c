#include "run/lane.h"

#include "support/clock.h"
#include "system/program.h"

#include <coproto/relay.h>
#include <stdlib.h>

/* Starting takes a whole core, and many starts at once would make the running relays late. */
static uv_sem_t start_permits;

static void init_start_permits(void) {
    memory_require(uv_sem_init(&start_permits, processor_count()) == 0);
}

lane lane_beside(const lane *other) {
    return (lane){.relay = other->relay,
                  .timing = other->timing,
                  .tally = other->tally,
                  .progress = other->progress,
                  .has_answered = other->has_answered};
}

lane lane_on_reference(const lane *other) {
    lane made = {.relay = {.kind = TARGET_SIMULATED, .limits = other->relay.limits},
                 .timing = other->timing,
                 .tally = other->tally};
    if (made.relay.limits.max_players == 0) {
        made.relay.limits.max_players = COPROTO_DEFAULT_MAX_PLAYERS;
    }
    return made;
}

bool lane_can_restart(const lane *self) {
    return self->relay.kind != TARGET_CONNECT;
}

void lane_count_attempt(lane *self) {
    if (!link_has_addresses(self->link)) {
        LIST_ADD(self->pacer.attempts, link_now(self->link));
    }
}

void lane_set_cutoff(lane *self, work_cutoff cutoff) {
    self->cutoff = cutoff;
    if (self->link != NULL) {
        link_set_cutoff(self->link, cutoff);
    }
}

bool lane_must_stop(const lane *self) {
    return link_interrupted() != 0 || cutoff_has_come(self->cutoff);
}

static relay_link *start_before_cutoff(const lane *self, text *error) {
    target relay = self->relay;
    coproto_time left = self->cutoff.at - clock_now();
    if (cutoff_has_come(self->cutoff)) {
        text_add_string(error, "no time was left to start the relay");
        return NULL;
    }
    relay.startup = self->cutoff.at != 0 && left > 0 && left < relay.startup ? left : relay.startup;
    return link_start(&relay, error);
}

bool lane_start(lane *self, text *error) {
    static uv_once_t once = UV_ONCE_INIT;
    if (self->link != NULL) {
        return true;
    }
    progress_note_starting(self->progress, self);
    uv_once(&once, init_start_permits);
    uv_sem_wait(&start_permits);
    coproto_time began = clock_now();
    /* A new simulated network is not to lose the same packets again. */
    self->relay.network.seed++;
    self->link = start_before_cutoff(self, error);
    self->start_took = clock_now() - began;
    uv_sem_post(&start_permits);
    if (self->link == NULL) {
        return false;
    }
    link_set_cutoff(self->link, self->cutoff);
    self->fresh = lane_can_restart(self);
    if (!self->fresh) {
        /* The relay may still hold packets of an earlier run, which had other values. */
        self->next_unique = (uint32_t)((uint64_t)(link_epoch(self->link) * 1000) % 80000);
    }
    lane_count_attempt(self);
    return true;
}

void lane_stop(lane *self) {
    if (self->link != NULL) {
        link_stop(self->link);
    }
    free(self->pacer.attempts.items);
    self->pacer = (attempt_pacer){0};
    self->link = NULL;
    progress_note_stopped(self->progress, self);
}

void lane_retire_used(lane *self) {
    if (lane_can_restart(self) && !self->fresh) {
        lane_stop(self);
    }
}

coproto_time lane_first_deadline(const lane *self) {
    return self->tally->loses_packets ? timing_short_deadline(self->timing) : timing_deadline(self->timing);
}

static void note_pacing(void *user, coproto_time duration) {
    const lane *self = user;
    progress_note_pacing(self->progress, self, duration);
}

judge_settings lane_play(lane *self, const scenario *played, play_terms terms, drive_outcome *outcome) {
    coproto_time delay = timing_delay(self->timing);
    drive_settings settings = {
        .judging = {.limits = self->relay.limits,
                    .deadline = terms.deadline,
                    .epoch = link_epoch(self->link),
                    .fresh_relay = self->fresh,
                    .not_lost = terms.not_lost},
        .settle = terms.settle,
        .delay = delay < terms.settle ? delay : 0,
        .first_unique = self->next_unique,
        .pacer = link_has_addresses(self->link) ? NULL : &self->pacer,
        .on_pacing = note_pacing,
        .user = self,
        .keep_delays = self->keeps_delays,
        .left_out = terms.left_out,
    };
    progress_note_playing(self->progress, self, played);
    driver_play(played, self->link, &settings, outcome);
    self->next_unique = outcome->next_unique;
    self->fresh &= outcome->record.events.count == 0;
    return settings.judging;
}

void lane_pause(lane *self, coproto_time duration) {
    coproto_time until = link_now(self->link) + duration;
    while (link_now(self->link) < until && link_wait(self->link, until)) {
    }
}
