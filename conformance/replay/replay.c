#include "replay/replay.h"

#include "replay/script_parts.h"
#include "script/steps.h"
#include "support/user_file.h"

#include <stdlib.h>
#include <string.h>

#define HEADER "title  The clients' side of a capture\nfresh\n"

enum { MOST_CONNECTIONS = NAMES_MAX, LONG_CAPTURE_EVENTS = 200000 };

typedef struct {
    capture_replay *replay;
    part_player *player;
    void *user;
    text *cause;
    bool has_stopped;
} playing;

/* Returns how many lines come before the part's own. A block cannot be empty, and the part may start with an
 * `end`. */
static unsigned write_alone(const script_part *part, text *script) {
    text_add_string(script, part->known.count > 0 ? "dial" : "");
    for (size_t i = 0; i < part->known.count; i++) {
        text_printf(script, " c%u", part->known.items[i]);
    }
    text_printf(script, "\ntogether\nwait 0ms\n%send\n", part->lines.bytes);
    return 3;
}

/* The steps get their places in the capture for lines, and the labels of the whole. */
static bool play_body(playing *self, const script_part *part, script_body *body, unsigned lines_before) {
    coproto_time *times = memory_new(body->steps.count * sizeof *times);
    for (size_t i = 0; i < body->steps.count; i++) {
        step *each = &body->steps.items[i];
        const line_origin *origin =
            &part->origins.items[each->line > lines_before ? each->line - lines_before - 1 : 0];
        each->line = (unsigned)origin->place;
        each->label = each->label != 0 ? origin->label : 0;
        times[i] = origin->time;
    }
    size_t last_step = 0;
    bool goes_on = self->player(
        self->user, &(scenario_part){body, part->known.count > 0, part->known.items, part->known.count},
        &last_step);
    coproto_time played = times[last_step] - self->replay->plan.from;
    self->replay->sequel.played = played > 0 ? played : 0;
    free(times);
    return goes_on;
}

static bool play_part(void *user, const script_part *part) {
    playing *self = user;
    const replay_request *asked = &self->replay->plan.asked;
    text script = {0};
    scenario_list read = {0};
    unsigned lines_before = write_alone(part, &script);
    self->has_stopped = !script_read_text(capture_name(asked->capture), script.bytes, script.length,
                                          &asked->limits, &read, self->cause) ||
                        !play_body(self, part, read.items[0].body, lines_before);
    scenario_list_free(&read);
    text_free(&script);
    return !self->has_stopped;
}

static bool play_all(scenario_sequel *sequel, part_player *player, void *user, text *cause) {
    playing self = {(capture_replay *)sequel, player, user, cause, false};
    int (*interrupted)(void) = self.replay->plan.asked.interrupted;
    sequel->played = 0;
    script_parts_write(&self.replay->plan, false, play_part, &self);
    bool is_whole = !self.has_stopped && (interrupted == NULL || interrupted() == 0);
    sequel->played = is_whole ? sequel->length : sequel->played;
    return is_whole;
}

static void describe_connections(const replay_plan *plan, scenario *made) {
    const replay_pace *pace = &plan->pace;
    made->connections =
        pace->connections.count < MOST_CONNECTIONS ? (unsigned)pace->connections.count : MOST_CONNECTIONS;
    made->named_addresses = pace->labels;
    made->all_from_named = true;
    for (size_t i = 0; i < pace->connections.count; i++) {
        made->all_from_named &= pace->connections.items[i].label != 0;
    }
    made->needs_addresses = pace->labels > 1 || (pace->labels > 0 && !made->all_from_named);
}

bool replay_add_scenario(capture_replay *self, scenario_list *scenarios, text *error) {
    static const char OUTLINE[] = HEADER "await-owed\n";
    const replay_plan *plan = &self->plan;
    if (!script_read_text(capture_name(plan->asked.capture), OUTLINE, strlen(OUTLINE), &plan->asked.limits,
                          scenarios, error)) {
        return false;
    }
    self->sequel.play = play_all;
    self->sequel.is_long = plan->events > LONG_CAPTURE_EVENTS;
    self->sequel.length = plan->until > plan->from ? plan->until - plan->from : 0;
    scenario *made = &scenarios->items[scenarios->count - 1];
    made->sequel = &self->sequel;
    made->as_written = coproto_extensions_in_use();
    made->unfit_transports = plan->has_messages ? 1U << COPROTO_STREAM : 0;
    made->waiting = plan->waiting;
    made->steps = plan->writes < STEPS_MAX_PLAYED ? (unsigned)plan->writes : STEPS_MAX_PLAYED;
    describe_connections(plan, made);
    return true;
}

static bool add_part(void *script, const script_part *part) {
    text *whole = script;
    text_add(whole, part->lines.bytes, part->lines.length);
    return whole->length < USER_FILE_MAX_MEGABYTES << 20;
}

bool replay_write_script(const replay_plan *plan, text *script, text *error) {
    const char *name = capture_name(plan->asked.capture);
    text_printf(script, "%s%stogether\n", HEADER, coproto_extensions_in_use() != 0 ? "as-written\n" : "");
    size_t header_length = script->length;
    script_parts_write(plan, true, add_part, script);
    text_add_string(script, script->length == header_length ? "  wait 0ms\nend\n" : "end\n");
    scenario_list read = {0};
    text mistake = {0};
    bool fits =
        script_read_text("its script", script->bytes, script->length, &plan->asked.limits, &read, &mistake) ||
        user_file_error(
            error, name, 0,
            "it is too long for a script, so use --shrink, or cut it with `relaycheck show --out` (%s)",
            mistake.bytes);
    scenario_list_free(&read);
    text_free(&mistake);
    return fits;
}
