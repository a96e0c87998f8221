#include "run/lane.h"

#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define RECOVERY_LIMIT (20 * COPROTO_SECOND)
#define RECOVERY_PAUSE (250 * COPROTO_MILLISECOND)

/* Starting takes a whole core, and many starts at once would make the running relays late. */
static sem_t start_permits;

static void init_start_permits(void) {
    long cores = sysconf(_SC_NPROCESSORS_ONLN);
    sem_init(&start_permits, 0, cores > 1 ? (unsigned)cores : 1);
}

bool lane_can_restart(const lane *self) {
    return self->relay.kind != TARGET_CONNECT;
}

static void note_probe(lane *self) {
    if (!link_has_addresses(self->link)) {
        LIST_ADD(self->pacer.attempts, link_now(self->link));
    }
}

bool lane_start(lane *self, text *error) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (self->link != NULL) {
        return true;
    }
    pthread_once(&once, init_start_permits);
    while (sem_wait(&start_permits) != 0) {
    }
    self->link = link_start(&self->relay, error);
    sem_post(&start_permits);
    if (self->link == NULL) {
        return false;
    }
    self->fresh = lane_can_restart(self);
    if (!self->fresh) {
        /* The relay may still hold packets of an earlier run, which had other values. */
        self->next_unique = (uint32_t)((uint64_t)(link_epoch(self->link) * 1000) % 80000);
    }
    note_probe(self);
    return true;
}

void lane_stop(lane *self) {
    if (self->link != NULL) {
        link_stop(self->link);
    }
    free(self->pacer.attempts.items);
    self->pacer = (attempt_pacer){0};
    self->link = NULL;
}

void lane_retire_used(lane *self) {
    if (lane_can_restart(self) && !self->fresh) {
        lane_stop(self);
    }
}

void lane_play(lane *self, const scenario *played, allowances allowed, drive_outcome *outcome,
               judge_settings *judging) {
    drive_settings settings = {
        .judging = {.limits = self->relay.limits,
                    .deadline = allowed.deadline,
                    .epoch = link_epoch(self->link),
                    .fresh_relay = self->fresh},
        .settle = allowed.settle,
        .first_unique = self->next_unique,
        .pacer = link_has_addresses(self->link) ? NULL : &self->pacer,
        .keep_delays = allowed.keep_delays,
    };
    driver_play(played, self->link, &settings, outcome);
    self->next_unique = outcome->next_unique;
    self->fresh &= outcome->record.events.count == 0;
    *judging = settings.judging;
}

void lane_pause(lane *self, coproto_time duration) {
    coproto_time until = link_now(self->link) + duration;
    while (link_now(self->link) < until && link_wait(self->link, until)) {
    }
}

static void play_probe(lane *self, const char *steps, drive_outcome *outcome) {
    scenario_list probe = {0};
    text error = {0};
    memory_require(script_read_text("probe", steps, strlen(steps), &self->relay.limits, &probe, &error));
    judge_settings judging;
    lane_play(self, &probe.items[0],
              (allowances){ledger_settle(self->shared), ledger_deadline(self->shared, false), false}, outcome,
              &judging);
    scenario_list_free(&probe);
    text_free(&error);
}

bool lane_is_out(lane *self, text *how) {
    drive_outcome outcome;
    play_probe(self, "open probe", &outcome);
    bool silent = !outcome.interrupted && !transcript_has(&outcome.record, EVENT_RECEIVE);
    bool refused = transcript_has(&outcome.record, EVENT_RELAY_CLOSE) && outcome.findings.count > 0 &&
                   !outcome.findings.items[0].overdue;
    drive_outcome_free(&outcome);
    if (!silent) {
        return false;
    }
    bool down = link_relay_is_down(self->link, how);
    note_probe(self);
    if (!down && !refused) {
        text_add_string(how, "the relay no longer answers a new connection");
    }
    return down || !refused;
}

static bool is_empty(lane *self) {
    drive_outcome outcome;
    play_probe(self, "join probe", &outcome);
    bool empty = outcome.skipped == NULL && finding_list_first_must(&outcome.findings) == NULL;
    drive_outcome_free(&outcome);
    return empty;
}

void lane_recover(lane *self) {
    if (lane_can_restart(self)) {
        lane_stop(self);
        return;
    }
    coproto_time give_up = link_now(self->link) + RECOVERY_LIMIT;
    while (!is_empty(self) && link_now(self->link) < give_up && link_interrupted() == 0) {
        lane_pause(self, RECOVERY_PAUSE);
    }
}
