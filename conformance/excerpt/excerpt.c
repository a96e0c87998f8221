#include "excerpt/excerpt.h"

#include "dialect/hello.h"
#include "excerpt/redactor.h"
#include "support/user_file.h"

#include <stdlib.h>

/* By then the judge has found all that it will about a moment, at its usual patience. */
#define LONGEST_LEAD_OUT (3 * JUDGE_DEADLINE)

static void note_id(void *user, uint32_t connection, uint32_t id) {
    excerpt *self = user;
    self->ids.items[connection] = id;
}

static void carry_over(excerpt *self, judge *judging) {
    self->has_carried = true;
    judge_describe_past(judging, &self->header.window);
    for (uint32_t connection = 0; connection < self->ids.count; connection++) {
        client_standing known = judge_standing(judging, connection);
        if (known.id != 0 || known.is_active) {
            LIST_ADD(self->carried, (carried_client){connection, known});
        }
    }
}

static void note_findings(excerpt *self, const finding_list *findings) {
    for (; self->findings_seen < findings->count; self->findings_seen++) {
        coproto_rule rule = findings->items[self->findings_seen].rule;
        self->last_needed = rule_set_has(&self->rules_seen, rule) ? self->last_needed : self->last_time;
        rule_set_add(&self->rules_seen, rule);
    }
}

static void begin(excerpt *self, const capture_info *info) {
    const audit_request *asked = &self->asked.audit;
    self->has_events = true;
    self->header = (capture_info){.epoch = info->epoch,
                                  .from_runner = info->from_runner,
                                  .limits = info->limits,
                                  .has_dialect = info->has_dialect || hello_is_declared(),
                                  .is_cut = true,
                                  .window = window_within(info->window, asked->from, asked->until)};
    self->header.fresh_relay = info->fresh_relay && self->header.window.from == 0;
}

static bool observe(void *user, const event *next, judge *judging, const capture_info *info) {
    excerpt *self = user;
    if (!self->has_events) {
        begin(self, info);
    }
    const judged_window *window = &self->header.window;
    if (!self->has_carried && next->time >= window->from - WINDOW_LEAD_IN) {
        carry_over(self, judging);
    }
    note_findings(self, &judge_result(judging)->findings);
    if (next->kind == EVENT_OPEN) {
        LIST_ADD(self->ids, 0);
    }
    bool is_over = window->until != 0 &&
                   (double)(self->last_time - window->until) > LONGEST_LEAD_OUT * self->asked.audit.patience;
    self->last_time = is_over ? self->last_time : next->time;
    return !is_over;
}

static bool has_player(const excerpt *self) {
    bool has = self->asked.player == 0;
    for (size_t i = 0; i < self->ids.count; i++) {
        has |= self->ids.items[i] == self->asked.player;
    }
    return has;
}

bool excerpt_find(excerpt *self, excerpt_request asked, text *error) {
    *self = (excerpt){.asked = asked};
    asked.audit.observer = (audit_observer){self, observe, note_id, NULL};
    const char *name = capture_name(asked.audit.capture);
    run_results judged = {0};
    bool found = audit_run(asked.audit, &judged, error) &&
                 (judged.ending == RAN_TO_END || user_file_error(error, name, 0, "interrupted"));
    /* What is still unseen showed only at the end. */
    self->last_needed =
        judged.cases.items[0].findings.count > self->findings_seen ? self->last_time : self->last_needed;
    self->shortfall = judged.capture.shortfall;
    self->header.window.lacks_players |= asked.player != 0;
    run_results_free(&judged);
    const judged_window *window = &self->header.window;
    return found &&
           (window->from <= self->last_time ||
            user_file_error(error, name, 0, "it ends at %.3f s, before --start",
                            in_seconds(self->last_time))) &&
           (window->until == 0 || window->from <= window->until ||
            user_file_error(error, name, 0, "the cut has nothing between those times")) &&
           (has_player(self) || user_file_error(error, name, 0, "it has no player %u by then", asked.player));
}

typedef struct {
    const excerpt *of;
    coproto_time until;
    capture_info info;
    redactor hiding;
} reading;

static void choose(void *user, const event *happened) {
    reading *self = user;
    const excerpt *of = self->of;
    int (*interrupted)(void) = of->asked.audit.interrupted;
    self->info.is_abandoned |= happened->time > self->until || (interrupted != NULL && interrupted() != 0);
    if (self->info.is_abandoned) {
        return;
    }
    if (of->asked.player == 0 || !event_has_connection(happened) ||
        (happened->connection < of->ids.count && of->ids.items[happened->connection] == of->asked.player)) {
        redactor_take(&self->hiding, happened);
    } else if (happened->follows_clock_jump) {
        redactor_take(&self->hiding,
                      &(event){.kind = EVENT_END, .time = happened->time, .follows_clock_jump = true});
    }
}

bool excerpt_read(const excerpt *self, coproto_time until, event_listener *listener, void *user,
                  text *error) {
    reading pass = {self, until, .hiding = {listener, user, .hides_all = self->asked.redacts}};
    bool read = capture_read(self->asked.audit.capture, &pass.info, choose, &pass, error);
    redactor_finish(&pass.hiding);
    capture_info_free(&pass.info);
    return read;
}

void excerpt_free(excerpt *self) {
    free(self->ids.items);
    free(self->carried.items);
}
