#include "replay/acts.h"

#include "excerpt/redactor.h"

#include <coproto/descriptor.h>
#include <stdlib.h>
#include <string.h>

typedef struct actor {
    uint32_t client;
    double cell;
    bool has_written, is_closed;
    bool lacks_line_start, runs_into_gap;
} actor;

static bool is_change(actor *who, const event *sent) {
    const char *end = event_packet_end(sent, sent->bytes);
    coproto_packet packet;
    memory_require(coproto_validate(sent->bytes, end != NULL ? (size_t)(end - sent->bytes) : sent->length,
                                    COPROTO_FROM_CLIENT, &packet));
    bool changes = !who->has_written || !packet.usable;
    if (packet.type == COPROTO_TRANSFORM) {
        changes |= packet.members.value[COPROTO_CELL_ID] != who->cell;
        who->cell = packet.members.value[COPROTO_CELL_ID];
    }
    who->has_written = true;
    coproto_packet_free(&packet);
    return changes;
}

static void give(act_maker *self, client_act act) {
    uint32_t connection = act.happened.connection;
    actor *who = &self->actors.items[connection];
    const planned_connection *planned = &self->plan->connections.items[connection];
    if (act.happened.kind == EVENT_OPEN) {
        who->client = self->opened++;
        number_map_set(&self->clients_by_id, planned->id, self->opened);
    }
    act.client = who->client;
    act.is_dropped = planned->is_dropped;
    act.is_change |= act.happened.kind != EVENT_SEND || is_change(who, &act.happened);
    self->listener(self->user, &act);
}

/* The host joins first, and the others by their ids, which decide who follows it. Scopes come before hits. */
static uint64_t turn_of(const act_maker *self, const recap_entry *entry, uint32_t host) {
    uint32_t id = self->plan->connections.items[entry->happened.connection].id;
    if (entry->happened.kind == EVENT_OPEN || entry->ends_introduction) {
        return id == 0 ? UINT32_MAX + UINT64_C(1) : id == host ? 0 : id;
    }
    bool is_unended = !event_ends_packet(&entry->happened);
    return UINT32_MAX + UINT64_C(2) + (is_unended ? 2 : !coproto_describe(entry->type)->sets_scope);
}

typedef struct {
    uint64_t turn;
    const recap_entry *entry;
} recap_act;

static int by_turn(const void *left, const void *right) {
    const recap_act *one = left;
    const recap_act *other = right;
    return one->turn != other->turn ? (one->turn > other->turn ? 1 : -1)
                                    : (one->entry > other->entry) - (one->entry < other->entry);
}

static bool sets_state(const recap_entry *entry) {
    const event *happened = &entry->happened;
    return happened->kind == EVENT_OPEN ||
           (happened->kind == EVENT_SEND && (entry->ends_introduction || !event_ends_packet(happened) ||
                                             (coproto_is_forwarded(entry->type) && !entry->is_rejected)));
}

static void give_recap(act_maker *self) {
    uint32_t host = 0;
    for (size_t i = 0; i < self->plan->hosts.count && self->plan->hosts.items[i].since < self->from; i++) {
        host = self->plan->hosts.items[i].id;
    }
    line_cutter_finish(&self->past_lines);
    recap_entries entries = recap_in_order(&self->past);
    recap_act *acts = memory_new(entries.count * sizeof *acts);
    size_t count = 0;
    for (size_t i = 0; i < entries.count; i++) {
        if (sets_state(&entries.items[i])) {
            acts[count++] = (recap_act){turn_of(self, &entries.items[i], host), &entries.items[i]};
        }
    }
    qsort(acts, count, sizeof *acts, by_turn);
    for (size_t i = 0; i < count; i++) {
        give(self,
             (client_act){.happened = acts[i].entry->happened, .is_change = true, .follows_rest = true});
    }
    free(acts);
    free(entries.items);
    recap_free(&self->past);
    self->has_begun = self->is_at_rest = true;
}

/* A line that lacks its start, or that runs into a gap, cannot be sent. */
static void trim_cut_lines(const act_maker *self, actor *who, event *sent) {
    if (who->lacks_line_start && (sent->length < 2 || memcmp(sent->bytes, "{\"", 2) != 0)) {
        const char *end = memchr(sent->bytes, '\n', sent->length);
        sent->length -= end != NULL ? (size_t)(end + 1 - sent->bytes) : sent->length;
        sent->bytes = end != NULL ? end + 1 : sent->bytes;
        who->lacks_line_start = end == NULL;
    }
    who->lacks_line_start &= sent->length == 0;
    who->runs_into_gap |= number_map_get(&self->plan->cut_lines, self->events) != 0;
    while (who->runs_into_gap && sent->length > 0 && sent->bytes[sent->length - 1] != '\n') {
        sent->length--;
    }
}

/* Returns whether anything of it is to be played. */
static bool prepare(act_maker *self, event *happened) {
    if (happened->kind == EVENT_OPEN) {
        LIST_ADD(self->actors, (actor){.lacks_line_start = happened->midway});
        return true;
    }
    actor *who = event_has_connection(happened) ? &self->actors.items[happened->connection] : NULL;
    if (who == NULL || who->is_closed) {
        return false;
    }
    if (happened->kind == EVENT_SEND_GAP) {
        who->lacks_line_start = true;
        who->runs_into_gap = false;
    } else if (event_sends_something(happened) && !happened->message.is_message) {
        trim_cut_lines(self, who, happened);
    }
    who->is_closed = event_is_close(happened);
    return who->is_closed || event_sends_something(happened);
}

static bool is_timed(act_maker *self, coproto_time now) {
    const replay_pace *pace = &self->plan->pace;
    while (self->stretch < pace->stretches.count && pace->stretches.items[self->stretch].to < now) {
        self->stretch++;
    }
    return self->plan->asked.is_realtime ||
           (self->stretch < pace->stretches.count && pace->stretches.items[self->stretch].from < now);
}

static void take_past_line(void *past, const wire_line *line) {
    recap_take(past, line);
}

static void take_event(act_maker *self, event happened) {
    const replay_plan *plan = self->plan;
    self->events++;
    coproto_time now = time_without_jumps(&self->clock, &happened);
    if (happened.time >= self->from && !self->has_begun) {
        give_recap(self);
        self->last_event = now - (happened.follows_clock_jump ? 0 : happened.time - self->from);
    }
    bool is_act = prepare(self, &happened);
    if (!self->has_begun) {
        if (is_act) {
            line_cutter_take(&self->past_lines, &happened);
        }
        return;
    }
    bool timed = is_timed(self, now);
    self->owed_wait += timed ? now - self->last_event : 0;
    self->last_event = now;
    self->is_at_rest |= happened.kind == EVENT_RECEIVE || happened.kind == EVENT_SETTLED;
    if (is_act) {
        give(self,
             (client_act){.happened = happened,
                          .label = plan->pace.connections.items[happened.connection].label,
                          .wait = self->owed_wait,
                          .is_timed = timed,
                          .follows_rest = self->is_at_rest || now - self->last_act >= COPROTO_MILLISECOND,
                          .matters = self->events <= plan->last_needed,
                          .is_last_that_matters = self->events == plan->last_needed});
        self->owed_wait = 0;
        self->last_act = now;
        self->is_at_rest = false;
    }
}

typedef struct {
    act_maker *makers;
    size_t count;
    const bool *is_abandoned;
    capture_info info;
} reading;

static void share_event(void *user, const event *happened) {
    reading *self = user;
    int (*interrupted)(void) = self->makers->plan->asked.interrupted;
    bool is_over = *self->is_abandoned || (interrupted != NULL && interrupted() != 0);
    self->info.is_abandoned = true;
    for (size_t i = 0; i < self->count && !is_over; i++) {
        if (happened->time <= self->makers[i].until &&
            self->makers[i].events < self->makers[i].plan->events) {
            take_event(&self->makers[i], *happened);
            self->info.is_abandoned = false;
        }
    }
}

static void finish(act_maker *self) {
    if (!self->has_begun) {
        give_recap(self);
    }
    self->listener(self->user, &(client_act){.happened = {.kind = EVENT_END, .time = self->until},
                                             .wait = self->owed_wait});
    number_map_free(&self->clients_by_id);
    free(self->actors.items);
}

void acts_read(act_maker *makers, size_t count, bool is_stored, const bool *is_abandoned) {
    const replay_request *asked = &makers->plan->asked;
    reading pass = {makers, count, .is_abandoned = is_abandoned};
    redactor hiding = {share_event, &pass, .hides_all = asked->redacts};
    for (size_t i = 0; i < count; i++) {
        makers[i].past_lines = (line_cutter){.visit = take_past_line, .user = &makers[i].past};
    }
    /* The plan has met with any mistake in it. */
    text unread = {0};
    bool hides = is_stored || asked->redacts;
    capture_read(asked->capture, &pass.info, hides ? redactor_take : share_event,
                 hides ? (void *)&hiding : &pass, &unread);
    redactor_finish(&hiding);
    for (size_t i = 0; i < count; i++) {
        finish(&makers[i]);
    }
    capture_info_free(&pass.info);
    text_free(&unread);
}
