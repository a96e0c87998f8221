#include "audit/audit.h"

#include "audit/recent_events.h"
#include "dialect/dialect.h"
#include "support/characters.h"
#include "support/user_file.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    audit_request asked;
    run_results *results;
    capture_summary *summary; /* the results' */
    case_result *judged;      /* their one case */
    capture_info capture;
    judged_window window;
    judge *judging;
    recent_events recent;
    uint64_t midway, gaps;
} audit;

static audited_player *player_of(audit *self, uint32_t connection) {
    return connection < self->summary->players.count ? &self->summary->players.items[connection] : NULL;
}

static void on_packet(void *user, uint32_t connection, bool from_client, coproto_type type) {
    audit *self = user;
    audited_player *player = player_of(self, connection);
    self->summary->packets[from_client][type]++;
    if (player != NULL) {
        ++*(from_client ? &player->sent : &player->received);
    }
}

static void on_id(void *user, uint32_t connection, uint32_t id) {
    audit *self = user;
    audited_player *player = player_of(self, connection);
    if (player != NULL) {
        player->id = id;
    }
    if (self->asked.observer.id != NULL) {
        self->asked.observer.id(self->asked.observer.user, connection, id);
    }
}

static void on_host(void *user, uint32_t id, coproto_time since) {
    audit *self = user;
    if (self->summary->hosts.count < CAPTURE_MOST_LISTED) {
        LIST_ADD(self->summary->hosts, (audited_host){id, since});
    }
    if (self->asked.observer.host != NULL) {
        self->asked.observer.host(self->asked.observer.user, id, since);
    }
}

static void start_judge(audit *self) {
    self->results->limits = self->asked.limits != NULL ? *self->asked.limits : self->capture.limits;
    self->results->limits.transport = self->capture.limits.transport;
    if (self->asked.max_players != 0) {
        self->results->limits.max_players = self->asked.max_players;
    }
    self->window = window_within(self->capture.window, self->asked.from, self->asked.until);
    self->judging =
        judge_new(&(judge_settings){.limits = self->results->limits,
                                    .deadline = (coproto_time)(JUDGE_DEADLINE * self->asked.patience),
                                    .epoch = self->capture.epoch,
                                    .fresh_relay = self->capture.fresh_relay,
                                    .real_traffic = !self->capture.from_runner,
                                    .watcher = {self, on_packet, on_id, on_host},
                                    .window = &self->window});
}

static void note_connection(audit *self, const event *happened) {
    audited_player *player = player_of(self, happened->connection);
    if (happened->kind == EVENT_OPEN) {
        self->midway += happened->midway;
        if (self->summary->connections++ < CAPTURE_MOST_LISTED) {
            audited_player added = {.opened = happened->time, .closed = COPROTO_NEVER};
            text address = {0};
            text_add_printable(&address, happened->bytes, happened->length, sizeof added.address);
            size_t fits = character_start(address.bytes, address.length, sizeof added.address - 1);
            snprintf(added.address, fits + 1, "%s", address.bytes);
            text_free(&address);
            LIST_ADD(self->summary->players, added);
        }
    } else if (event_is_close(happened) && player != NULL && player->closed == COPROTO_NEVER) {
        player->closed = happened->time;
        player->closed_by_relay = happened->kind == EVENT_RELAY_CLOSE;
    }
    self->gaps += event_is_gap(happened);
}

static void take_new_findings(audit *self) {
    const finding_list *findings = &judge_result(self->judging)->findings;
    for (size_t i = self->judged->findings.count; i < findings->count; i++) {
        finding named = findings->items[i];
        named.rule = name_finding(&named, self->judged->aim);
        case_result_add_finding(self->judged, &named, recent_events_before(&self->recent, &named));
    }
}

/* The breaches that the judge only counted go by the name of the last finding that it kept of their rule. */
static void count_breaches(audit *self, const judge_verdict *seen) {
    FOR_EACH_RULE(rule) {
        coproto_rule name = rule;
        uint64_t uncounted = seen->breaches[rule];
        for (size_t i = 0; i < seen->findings.count; i++) {
            if (seen->findings.items[i].rule == rule) {
                name = self->judged->findings.items[i].rule;
                self->summary->breaches[name]++;
                uncounted -= uncounted > 0;
            }
        }
        self->summary->breaches[name] += uncounted;
    }
}

static void on_event(void *user, const event *happened) {
    audit *self = user;
    const audit_observer *observer = &self->asked.observer;
    if (self->asked.interrupted != NULL && self->asked.interrupted() != 0) {
        self->capture.is_abandoned = true;
        self->results->ending = WAS_INTERRUPTED;
    }
    if (self->judging == NULL) {
        start_judge(self);
    }
    if (self->capture.is_abandoned ||
        (observer->event != NULL &&
         !observer->event(observer->user, happened, self->judging, &self->capture))) {
        self->capture.is_abandoned = true;
        return;
    }
    self->results->duration = happened->time;
    note_connection(self, happened);
    judge_feed(self->judging, happened);
    recent_events_add(&self->recent, happened);
    take_new_findings(self);
}

static void add_clock_notes(audit *self) {
    const steady_clock *clock = &self->capture.clock;
    const judge_verdict *seen = judge_result(self->judging);
    if (clock->wrong_stamps > 0) {
        LIST_ADD(
            self->results->notes,
            string_printf(
                "The timestamp of %s %llu does not fit the clock before it, and was not used (%llu in all).",
                self->capture.place_name, (unsigned long long)clock->first_wrong_place,
                (unsigned long long)clock->wrong_stamps));
    }
    if (seen->clock_jumps > 0) {
        LIST_ADD(
            self->results->notes,
            string_printf("The capture's clock seems to jump at %s %llu (%llu in all). What was under way "
                          "then, and closes and timeouts for one idle time after it, are not judged.",
                          self->capture.place_name, (unsigned long long)seen->first_clock_jump,
                          (unsigned long long)seen->clock_jumps));
    }
}

static void add_notes(audit *self) {
    self->summary->remarks = self->capture.remarks.count;
    for (size_t i = 0; i < self->capture.remarks.count; i++) {
        LIST_ADD(self->results->notes, string_printf("%s", self->capture.remarks.items[i]));
    }
    add_clock_notes(self);
    if (self->window.from > 0 || self->window.until > 0) {
        LIST_ADD(
            self->results->notes,
            string_printf(
                "It is a cut, which is judged from %.3f s to %.3f s. What it has outside that is context.",
                in_seconds(self->window.from),
                in_seconds(self->window.until != 0 ? self->window.until : self->results->duration)));
    }
    if (self->midway > 0) {
        LIST_ADD(self->results->notes,
                 string_printf("%llu connections were open before the capture began. Their handshakes, their "
                               "timeouts and whether their hits were owed are not judged.",
                               (unsigned long long)self->midway));
    }
    if (judge_result(self->judging)->saw_outsiders) {
        LIST_ADD(self->results->notes,
                 string_printf("The relay had players whose connections are not wholly in the capture. What "
                               "they sent, the capacity and the choice of host are not judged."));
    }
    if (self->gaps > 0) {
        LIST_ADD(self->results->notes,
                 string_printf("The capture has %llu gaps, from lost packets or the snap length. What the "
                               "missing bytes may have held or caused is not judged.",
                               (unsigned long long)self->gaps));
    }
    if (!self->capture.from_runner) {
        LIST_ADD(self->results->notes,
                 string_printf(
                     "What a client applies (CLN-5, CLN-6) does not show on the wire. Nor do short freezes, "
                     "or the moment at which its weather changed (CLN-2 to CLN-4)."));
    }
    if (self->results->limits.max_players == 0) {
        LIST_ADD(self->results->notes,
                 string_printf("Capacity (SES-5, SES-6) is not judged without --max-players."));
    }
}

static void finish(audit *self) {
    run_results *results = self->results;
    judge_finish(self->judging, results->duration);
    take_new_findings(self);
    const judge_verdict *seen = judge_result(self->judging);
    count_breaches(self, seen);
    results->unjudged = self->judged->unjudged = seen->unjudged;
    results->exercised = seen->exercised;
    results->choices = seen->choices;
    self->summary->place_name = self->capture.place_name;
    self->summary->shortfall = self->capture.shortfall;
    self->summary->port = self->capture.port;
    self->summary->from_runner = self->capture.from_runner;
    add_notes(self);
    run_results_note_signs(results, seen->signs_of);
}

bool audit_run(audit_request asked, run_results *results, text *error) {
    const char *path = capture_name(asked.capture);
    results->kind = RESULTS_OF_AUDIT;
    results->target = string_printf("%s", path);
    LIST_ADD(results->cases,
             (case_result){.name = string_printf("%s", path), .file = string_printf("%s", path)});
    audit self = {
        .asked = asked, .results = results, .summary = &results->capture, .judged = results->cases.items};
    bool read = capture_read(asked.capture, &self.capture, on_event, &self, error) &&
                (!self.capture.has_dialect || dialect_changes_packets() ||
                 user_file_error(error, path, 1,
                                 "it was saved under a profile with `hello`, `packets` or `extensions`; give "
                                 "that with --profile")) &&
                (self.summary->connections > 0 ||
                 user_file_error(error, path, 0, "%s",
                                 self.capture.is_abandoned ? "interrupted before any of it was judged"
                                                           : "the capture has no connection"));
    if (read) {
        finish(&self);
    }
    capture_info_free(&self.capture);
    if (self.judging != NULL) {
        judge_free(self.judging);
    }
    recent_events_free(&self.recent);
    return read;
}
