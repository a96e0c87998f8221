#include "replay/plan.h"

#include "support/user_file.h"

#include <stdlib.h>
#include <string.h>

static void note_id(void *user, uint32_t connection, uint32_t id) {
    replay_plan *self = user;
    self->connections.items[connection].id = id;
}

static void note_host(void *user, uint32_t id, coproto_time since) {
    replay_plan *self = user;
    LIST_ADD(self->hosts, (host_change){since, id});
}

static bool is_open(const replay_plan *self, uint32_t connection) {
    return !self->pace.connections.items[connection].is_closed;
}

static void note_event(replay_plan *self, const event *happened) {
    planned_connection *of = &self->connections.items[happened->connection];
    if (event_sends_something(happened) && is_open(self, happened->connection)) {
        bool begins_line = of->unended_since == 0 || memchr(happened->bytes, '\n', happened->length) != NULL;
        of->unended_since = event_ends_packet(happened) ? 0 : begins_line ? self->events : of->unended_since;
        self->last_needed = self->events;
        self->writes++;
        self->has_messages |= happened->message.is_message;
    } else if (happened->kind == EVENT_SEND_GAP) {
        if (of->unended_since != 0) {
            number_map_set(&self->cut_lines, of->unended_since, 1);
        }
        of->unended_since = 0;
        self->gaps++;
    } else if (happened->kind == EVENT_RELAY_CLOSE) {
        of->is_dropped |= is_open(self, happened->connection);
        self->has_relay_close = true;
    }
}

static bool breaks_must(const finding *found) {
    return coproto_rule_binds_relay(found->rule) && coproto_rule_level(found->rule) == COPROTO_MUST;
}

static bool observe(void *user, const event *next, judge *judging, const capture_info *info) {
    replay_plan *self = user;
    const finding_list *findings = &judge_result(judging)->findings;
    for (; self->asked.stops_at_finding && self->findings_seen < findings->count; self->findings_seen++) {
        if (breaks_must(&findings->items[self->findings_seen])) {
            return false;
        }
    }
    if (self->events++ == 0) {
        self->from = info->window.from > next->time ? info->window.from : next->time;
    }
    if (next->kind == EVENT_OPEN) {
        LIST_ADD(self->connections, (planned_connection){0});
    }
    if (info->window.until != 0 && next->time > info->window.until) {
        self->until = info->window.until;
        return true;
    }
    if (self->asked.progress != NULL && next->time / COPROTO_SECOND > self->until / COPROTO_SECOND) {
        self->asked.progress(capture_name(self->asked.capture), next->time);
    }
    self->until = next->time;
    if (event_has_connection(next)) {
        note_event(self, next);
    }
    replay_pace_take(&self->pace, next, time_without_jumps(&self->clock, next));
    return true;
}

static bool is_mended_by_closing(const finding *found) {
    return (found->symptoms & SYMPTOM_NO_CLOSE) != 0 || found->rule == COPROTO_SES_6 ||
           found->rule == COPROTO_LIM_10;
}

/* A capture of a faulty relay matters up to its last finding, and any other to its end. Returns 0 if the
 * relay kept a client that it had to close, since a mended one will close it. The findings are those under
 * the capture's own limits, which the replay's may differ from. */
static uint64_t last_place_that_matters(const replay_request *asked) {
    run_results judged = {0};
    text unread = {0};
    uint64_t last = 0;
    bool must_close = false;
    audit_run((audit_request){.capture = asked->capture, .patience = 1, .interrupted = asked->interrupted},
              &judged, &unread);
    const finding_list *findings = &judged.cases.items[0].findings;
    for (size_t i = 0; i < findings->count; i++) {
        const finding *found = &findings->items[i];
        if (coproto_rule_binds_relay(found->rule)) {
            last = found->place > last ? found->place : last;
            must_close |= is_mended_by_closing(found);
        }
    }
    run_results_free(&judged);
    text_free(&unread);
    if (must_close) {
        return 0;
    }
    return last > 0 ? last : UINT64_MAX;
}

typedef struct {
    const replay_plan *plan;
    uint64_t place;
    capture_info info;
    bool *is_closed;
    uint64_t events;
    uint64_t last_write; /* at or before the place */
    coproto_time time;   /* of its last event; 0 if it has had none */
} place_search;

static void look_for_place(void *user, const event *happened) {
    place_search *self = user;
    self->info.is_abandoned |= happened->time > self->plan->until ||
                               (self->time != 0 && happened->time > self->time + COPROTO_SECOND);
    if (self->info.is_abandoned) {
        return;
    }
    self->events++;
    self->time = happened->place == self->place ? happened->time : self->time;
    if (event_has_connection(happened) && happened->connection < self->plan->connections.count) {
        self->is_closed[happened->connection] |= event_is_close(happened);
        bool is_write = event_sends_something(happened) && !self->is_closed[happened->connection];
        self->last_write = is_write && happened->place <= self->place ? self->events : self->last_write;
    }
}

static place_search search_for(const replay_plan *self, uint64_t place) {
    place_search search = {self, place, .is_closed = memory_new(self->connections.count * sizeof(bool))};
    text unread = {0};
    capture_read(self->asked.capture, &search.info, look_for_place, &search, &unread);
    capture_info_free(&search.info);
    text_free(&unread);
    free(search.is_closed);
    return search;
}

coproto_time replay_plan_time_at(const replay_plan *self, uint64_t place) {
    coproto_time time = search_for(self, place).time;
    return time != 0 ? time : self->until;
}

static void take_findings(replay_plan *self, const finding_list *findings) {
    for (size_t i = findings->count; i-- > 0;) {
        const finding *found = &findings->items[i];
        bool has_must = self->recorded_rule != COPROTO_RULE_NONE &&
                        coproto_rule_level(self->recorded_rule) == COPROTO_MUST;
        if (breaks_must(found) || (coproto_rule_binds_relay(found->rule) && !has_must)) {
            self->recorded_rule = found->rule;
            self->recorded_place = found->place;
        }
    }
    uint64_t last_place = findings->count > 0 && !self->asked.stops_at_finding
                              ? last_place_that_matters(&self->asked)
                              : UINT64_MAX;
    if (last_place != UINT64_MAX) {
        self->last_needed = last_place != 0 ? search_for(self, last_place).last_write : 0;
    }
}

static coproto_time timed_part(const replay_plan *self) {
    coproto_time began = self->from - self->clock.jumped;
    coproto_time sum = 0;
    for (size_t i = 0; i < self->pace.stretches.count; i++) {
        timed_stretch each = self->pace.stretches.items[i];
        coproto_time length =
            (each.to < self->pace.now ? each.to : self->pace.now) - (each.from > began ? each.from : began);
        sum += length > 0 ? length : 0;
    }
    return self->asked.is_realtime ? self->until - self->from - self->clock.jumped : sum;
}

bool replay_plan_make(replay_plan *self, replay_request asked, text *error) {
    *self = (replay_plan){.asked = asked, .pace.limits = asked.limits};
    const char *name = capture_name(asked.capture);
    run_results recorded = {0};
    bool is_read = audit_run((audit_request){.capture = asked.capture,
                                             .limits = &asked.limits,
                                             .patience = 1,
                                             .observer = {self, observe, note_id, note_host},
                                             .interrupted = asked.interrupted},
                             &recorded, error);
    const finding_list *findings = &recorded.cases.items[0].findings;
    is_read = is_read &&
              (recorded.ending == RAN_TO_END ||
               user_file_error(error, name, 0, "interrupted before any of it was played")) &&
              (recorded.capture.shortfall == NULL ||
               user_file_error(error, name, 0, "%s", recorded.capture.shortfall)) &&
              (self->writes > 0 || self->has_relay_close || findings->count > 0 ||
               user_file_error(error, name, 0, "nothing to replay: its clients sent nothing"));
    if (is_read) {
        replay_pace_finish(&self->pace);
        self->waiting = timed_part(self);
        take_findings(self, findings);
        for (size_t i = 0; i < recorded.capture.remarks; i++) {
            LIST_ADD(self->remarks, string_printf("%s", recorded.notes.items[i]));
        }
        if (self->gaps > 0) {
            LIST_ADD(self->remarks,
                     string_printf(
                         "What the clients sent has %llu gaps. The lines that they touch are not played.",
                         (unsigned long long)self->gaps));
        }
    }
    run_results_free(&recorded);
    return is_read;
}

void replay_plan_free(replay_plan *self) {
    while (self->remarks.count > 0) {
        free(self->remarks.items[--self->remarks.count]);
    }
    free(self->remarks.items);
    free(self->connections.items);
    free(self->hosts.items);
    replay_pace_free(&self->pace);
    number_map_free(&self->cut_lines);
    *self = (replay_plan){0};
}
