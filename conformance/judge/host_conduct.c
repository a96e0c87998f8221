#include "judge/host_conduct.h"

#include "judge/findings.h"

#include <cjson/cJSON.h>
#include <coproto/client.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define LONG_GAP (2 * COPROTO_SECOND)
#define LONG_SILENCE (10 * COPROTO_SECOND)
#define STANDSTILL (1900 * COPROTO_MILLISECOND)
/* A load door takes this long to show in transforms and weather alike. */
#define DOORWAY COPROTO_SECOND
#define OPERATOR_TIME (5 * COPROTO_SECOND)

enum { SYNCS_IN_A_ROW = 5, SYNCED_WEATHER_CHANGES = 2 };

static world_sample sample_of(const coproto_record *world, coproto_time at) {
    return (world_sample){.at = at,
                          .hour = world->value[COPROTO_GAME_HOUR],
                          .days = world->value[COPROTO_GAME_DAYS_PASSED],
                          .weather = world->value[COPROTO_WEATHER_FORM_ID],
                          .syncs = world->value[COPROTO_TIME_SYNC] != 0};
}

static double game_hours(coproto_time elapsed) {
    return (double)elapsed / COPROTO_SECOND * COPROTO_TIME_SCALE / 3600;
}

/* Whether a clock that stood still, or ran at up to twice the usual pace, gets from one to the other. */
static bool follows(const judge *self, const world_sample *from, const world_sample *to) {
    double most_hours = 2 * game_hours(to->at - from->at + self->settings.deadline);
    double hours = fmod(to->hour - from->hour + 24 + COPROTO_JUMP_HOURS, 24) - COPROTO_JUMP_HOURS;
    double days = to->days - from->days;
    /* Days may be counted whole, and a float has few digits left for a late one's fraction. */
    double most_days = most_hours / 24 + (from->hour + most_hours + COPROTO_JUMP_HOURS >= 24);
    double tolerance = COPROTO_JUMP_DAYS + to->days * 0x1p-22;
    return hours <= most_hours + COPROTO_JUMP_HOURS && days >= -tolerance && days <= most_days + tolerance;
}

/* CLN-2 allows a timeSync once the time has moved this far, at any pace. A float has few digits. */
static bool has_moved_by_threshold(const world_sample *from, const world_sample *to) {
    return fabs(coproto_hours_between(from->hour, to->hour)) >= COPROTO_JUMP_HOURS - 24 * 0x1p-22 ||
           fabs(to->days - from->days) >= fmax(COPROTO_JUMP_DAYS - to->days * 0x1p-22, COPROTO_JUMP_DAYS / 2);
}

/* How fast the clock ran, as a share of the usual pace. */
static double pace(const world_sample *from, const world_sample *to) {
    return coproto_hours_between(from->hour, to->hour) / game_hours(to->at - from->at);
}

void host_conduct_told(judge *self, client *recipient, uint32_t host_id) {
    host_conduct *state = &recipient->conduct;
    /* After a gap, it may have been host for some time. */
    bool is_news = state->knows_of_other || !state->lost_track;
    if (host_id != recipient->id && recipient->id != 0) {
        state->knows_of_other = true;
        state->thinks_it_is_host = state->thinks_it_is_host == YES ? YES : NO;
        return;
    }
    state->thinks_it_is_host = host_id == recipient->id ? YES : state->thinks_it_is_host;
    if (is_news && state->last.at == 0) {
        state->promoted_at = self->now;
    }
}

void host_conduct_missed_bytes(client *recipient) {
    certainty *thinks = &recipient->conduct.thinks_it_is_host;
    *thinks = *thinks == YES ? YES : MAYBE;
}

void host_conduct_heard_other(judge *self, client *recipient, const coproto_packet *packet) {
    const char *type = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(packet->json, "type"));
    if (type == NULL || strcmp(type, "serverWorldState") != 0) {
        return;
    }
    host_conduct *state = &recipient->conduct;
    const char *weather = cJSON_GetStringValue(
        cJSON_GetObjectItemCaseSensitive(packet->json, coproto_member_name(COPROTO_WEATHER_FORM_ID)));
    state->operator_weather = weather != NULL ? (double)strtoul(weather, NULL, 16) : state->operator_weather;
    state->operator_until = self->now + OPERATOR_TIME;
    /* What it had synced is no longer the world's. */
    state->heard = state->heard_sync = (world_sample){0};
    excuse_grant(self, recipient,
                 (excuse){.kind = EXCUSE_OPERATOR, .during = {self->now, state->operator_until}});
}

void host_conduct_heard_world(judge *self, client *recipient, const coproto_record *world) {
    host_conduct *state = &recipient->conduct;
    world_sample heard = sample_of(world, self->now);
    if (heard.weather != state->heard.weather) {
        state->earlier_weather = state->heard.weather;
        state->weather_changed_at = self->now;
    }
    state->heard = heard;
    /* What came while it was indoors, it may never have applied. */
    state->heard.weather = state->indoors_since != 0 ? 0 : heard.weather;
    state->heard_sync = heard.syncs ? heard : state->heard_sync;
}

static void check_promotion(judge *self, client *host, const sent_line *sent, const world_sample *first) {
    const host_conduct *state = &host->conduct;
    note_exercised(self, COPROTO_CLN_3);
    note_exercised(self, rule_if(state->heard_sync.at != 0, COPROTO_CLN_7));
    if (!first->syncs) {
        report_sender(self, host, sent,
                      BREACH(SYMPTOM_CLIENT_CONDUCT | SYMPTOM_BY_GAME,
                             "became host, and sent its first worldState without timeSync", COPROTO_CLN_3),
                      "timeSync true");
    } else if (first->at - state->promoted_at > self->settings.deadline) {
        report_sender(self, host, sent,
                      BREACH(SYMPTOM_CLIENT_CONDUCT | SYMPTOM_BY_GAME,
                             "became host, and did not send worldState at once", COPROTO_CLN_3),
                      "worldState within the deadline");
    }
    /* Its calendar has run on since the last timeSync, or was set from a later packet after a freeze. */
    if (state->heard_sync.at != 0 && !follows(self, &state->heard_sync, first) &&
        !follows(self, &state->heard, first)) {
        report_sender(self, host, sent,
                      BREACH(SYMPTOM_CLIENT_CONDUCT,
                             "was promoted, and did not carry on from the time that it had synced",
                             COPROTO_CLN_7),
                      "the former host's time");
    }
    bool may_lag = first->at - state->weather_changed_at < 2 * self->settings.deadline &&
                   (state->earlier_weather == 0 || state->earlier_weather == first->weather);
    if (state->heard.weather != 0 && first->weather != 0 && first->weather != state->heard.weather &&
        !may_lag) {
        report_sender(self, host, sent,
                      BREACH(SYMPTOM_CLIENT_CONDUCT,
                             "was promoted, and did not carry on from the weather that it had synced",
                             COPROTO_CLN_7),
                      "the former host's weather");
    }
}

/* A freeze shows as a clock that had been running, and then stands still for two heartbeats. */
static void check_missing_sync(judge *self, client *host, const sent_line *sent, const world_sample *next) {
    host_conduct *state = &host->conduct;
    bool stands = next->hour == state->last.hour && next->days == state->last.days;
    if (!next->syncs && !follows(self, &state->last, next)) {
        report_sender(self, host, sent,
                      BREACH(SYMPTOM_CLIENT_CONDUCT | SYMPTOM_BY_GAME, "let its time jump without timeSync",
                             COPROTO_CLN_3),
                      "timeSync true");
    } else if (!next->syncs && !stands && state->stood_for >= STANDSTILL && state->has_run) {
        report_sender(self, host, sent,
                      BREACH(SYMPTOM_CLIENT_CONDUCT | SYMPTOM_BY_GAME,
                             "resumed after a freeze without timeSync", COPROTO_CLN_3),
                      "timeSync true");
    }
    double ran = pace(&state->last, next);
    state->has_run |= ran > 0.5 && ran < 1.5;
    state->stood_for = stands && !next->syncs ? state->stood_for + next->at - state->last.at : 0;
}

/* Any one timeSync may follow a freeze too short to show. Many, on the heartbeat's own beat or at every
 * change of weather, and with no time lost, do not. */
static void check_needless_sync(judge *self, client *host, const sent_line *sent, const world_sample *next) {
    host_conduct *state = &host->conduct;
    const world_sample *last = &state->last;
    coproto_time gap = next->at - last->at;
    bool is_plain =
        next->syncs && follows(self, last, next) && !has_moved_by_threshold(&state->last_sync, next);
    bool keeps_beat =
        gap < LONG_GAP && (state->syncs_in_row == 0 || fabs((double)gap / (double)state->last_gap - 1) < 0.2);
    state->row_began = state->syncs_in_row == 0 ? *last : state->row_began;
    state->syncs_in_row = is_plain && keeps_beat ? state->syncs_in_row + 1 : 0;
    state->last_gap = gap;
    double row_pace = pace(&state->row_began, next);
    if (state->syncs_in_row == SYNCS_IN_A_ROW && (row_pace == 0 || row_pace > 0.95)) {
        report_sender(self, host, sent,
                      BREACH(SYMPTOM_CLIENT_CONDUCT, "sets timeSync in its heartbeats", COPROTO_CLN_2),
                      "timeSync absent or false");
    }
    if (last->weather != 0 && next->weather != 0 && next->weather != last->weather) {
        note_exercised(self, COPROTO_CLN_4);
        bool is_needless = is_plain && !last->syncs && pace(last, next) > 0.95;
        state->synced_weather_changes = is_needless ? state->synced_weather_changes + 1 : 0;
        if (state->synced_weather_changes == SYNCED_WEATHER_CHANGES) {
            report_sender(self, host, sent,
                          BREACH(SYMPTOM_CLIENT_CONDUCT | SYMPTOM_BY_GAME,
                                 "sets timeSync for a change of weather alone", COPROTO_CLN_4),
                          "timeSync absent or false");
        }
    }
}

/* Indoors is where a client that gives worldspaces gives none, both before the weather and after it. */
static void note_place(judge *self, client *sender, const sent_line *sent) {
    host_conduct *state = &sender->conduct;
    bool outdoors = sent->members.value[COPROTO_WORLDSPACE_ID] != 0;
    state->gives_worldspace |= outdoors;
    if (outdoors) {
        state->indoors_since = state->weather_indoors_at = 0;
    } else if (state->indoors_since == 0) {
        state->indoors_since = self->now;
    } else if (state->weather_indoors_at != 0 && self->now - state->weather_indoors_at > DOORWAY) {
        state->indoor_weather_place = state->weather_place;
        state->weather_indoors_at = 0;
    }
    if (state->gives_worldspace && state->indoor_weather_place != 0) {
        report(self,
               BREACH(SYMPTOM_CLIENT_CONDUCT | SYMPTOM_BY_GAME,
                      "sent weather while its transforms had it indoors", COPROTO_CLN_4),
               &(occasion){.at = sender,
                           .expected = "no weatherFormId",
                           .actual = "a weatherFormId",
                           .place = state->indoor_weather_place});
        state->indoor_weather_place = 0;
    }
}

static void note_world(judge *self, client *host, const sent_line *sent) {
    host_conduct *state = &host->conduct;
    world_sample next = sample_of(&sent->members, self->now);
    if (state->last.at != 0) {
        state->gaps++;
        state->long_gaps += next.at - state->last.at >= LONG_GAP;
        check_missing_sync(self, host, sent, &next);
        check_needless_sync(self, host, sent, &next);
    } else if (state->promoted_at != 0) {
        check_promotion(self, host, sent, &next);
    }
    if (next.at <= state->operator_until && next.weather != 0) {
        state->operator_weather = next.weather;
    }
    if (next.weather != 0 && next.weather != state->operator_weather && state->indoors_since != 0 &&
        next.at - state->indoors_since > DOORWAY && state->weather_indoors_at == 0) {
        state->weather_indoors_at = next.at;
        state->weather_place = sent->place;
    }
    state->knows_of_other = false;
    state->last = next;
    state->last_sync = next.syncs ? next : state->last_sync;
    state->last_place = sent->place;
    note_exercised(self, COPROTO_CLN_2);
}

void host_conduct_sent(judge *self, client *sender, const sent_line *sent) {
    if (sent->members.fate >= COPROTO_SHOULD_REJECT) {
        return;
    }
    if (coproto_describe(sent->type)->sets_scope) {
        note_place(self, sender, sent);
    } else if (sent->type == COPROTO_WORLD_STATE && sender->conduct.thinks_it_is_host != NO) {
        note_world(self, sender, sent);
    }
}

/* One long gap can be a loading screen in a short capture, unless the heartbeat never came back. */
void host_conduct_interrupt(judge *self, client *each) {
    const host_conduct *state = &each->conduct;
    coproto_time silence =
        state->last.at != 0 && !state->knows_of_other ? each->last_byte - state->last.at : 0;
    uint64_t long_gaps = state->long_gaps + (silence >= LONG_GAP);
    uint64_t gaps = state->gaps + (silence >= LONG_GAP);
    if (10 * long_gaps > gaps && (long_gaps > 1 || silence >= LONG_SILENCE)) {
        text actual = {0};
        text_printf(&actual, "%llu of %llu gaps were 2 s or longer", (unsigned long long)long_gaps,
                    (unsigned long long)gaps);
        report(self,
               BREACH(SYMPTOM_CLIENT_CONDUCT, "was host, and sent worldState too seldom", COPROTO_CLN_2),
               &(occasion){.at = each,
                           .expected = "about one a second",
                           .actual = actual.bytes,
                           .place = state->last_place});
        text_free(&actual);
    }
    each->conduct = (host_conduct){.lost_track = true, .thinks_it_is_host = state->thinks_it_is_host};
}
