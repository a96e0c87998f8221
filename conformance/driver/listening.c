/* Takes in the link's events, and waits for them. Every wait has an end that no event can move. */
#include "driver/play.h"

#include <string.h>

#define JUDGING_SLICE (250 * COPROTO_MILLISECOND)
#define LEAST_CLOSE_ALLOWANCE (50 * COPROTO_MILLISECOND)

enum {
    MAX_MEGABYTES = 512,
    RECENT_MEGABYTES = 64,
    MAX_EVENTS = 3000000,
    MAX_SYNC_DEADLINES = 16,
    KEPT_SETTLES = 4096
};

static void note_greeting(script_client *who, arrival *received) {
    coproto_packet packet;
    if (!arrival_parse(received, COPROTO_NO_PACKET, &packet)) {
        return;
    }
    if (packet.type == COPROTO_WELCOME && !who->welcomed) {
        who->welcomed = true;
        who->id = packet.members.value[COPROTO_PLAYER_ID];
    }
    who->ready |= packet.type == COPROTO_SESSION_READY;
    coproto_packet_free(&packet);
}

/* A crowd's transforms are most of the traffic, and nothing that the reference client reads. */
static void pass_to_reader(script_client *who, const char *line, size_t length) {
    static const char TRANSFORM[] = "\"type\":\"transform\"";
    if (memmem(line, length, TRANSFORM, strlen(TRANSFORM)) == NULL ||
        memchr(line + 1, '{', length - 1) != NULL) {
        memory_require(coproto_client_receive(who->reader, line, length));
        who->id = who->reader->id;
        who->welcomed = who->id != 0;
        who->ready = who->reader->ready;
    }
}

static void take_line(play *self, script_client *who, const char *line, size_t length) {
    play_overhear(self, who, line, length);
    if (who->reader != NULL) {
        pass_to_reader(who, line, length);
    } else if (length > 0) {
        arrival *received = inbox_add(&who->received, line, length, self->arrivals++);
        if (!who->welcomed || !who->ready) {
            note_greeting(who, received);
        }
    }
}

static void take_bytes(play *self, script_client *who, const char *bytes, size_t length) {
    const char *line = NULL;
    size_t line_length = 0;
    coproto_frame frame;
    while ((frame = coproto_framer_next(&who->framer, &bytes, &length, &line, &line_length)) !=
           COPROTO_FRAME_MORE) {
        memory_require(frame != COPROTO_FRAME_NO_MEMORY);
        if (frame == COPROTO_FRAME_LINE) {
            take_line(self, who, line, line_length);
        }
    }
}

/* Returns false if the transcript has ended. */
static bool record(play *self, event happened) {
    transcript *kept = &self->outcome->record;
    if (self->concluded || self->overflowed) {
        return false;
    }
    happened.place = self->current != NULL ? self->current->line : 0;
    transcript_add(kept, &happened);
    judge_feed(self->judge, &happened);
    self->last_event = happened.time;
    if (happened.kind != EVENT_RECEIVE && happened.kind != EVENT_SETTLED) {
        self->last_change = happened.time;
    }
    self->recorded_bytes += happened.length;
    if (self->keeps_only_recent && self->recorded_bytes > RECENT_MEGABYTES << 20) {
        self->recorded_bytes -= transcript_forget(kept, kept->events.count / 2);
    }
    self->overflowed = self->recorded_bytes > MAX_MEGABYTES << 20 || kept->events.count >= MAX_EVENTS;
    return true;
}

void play_listen(void *user, const event *happened) {
    play *self = user;
    script_client *who = self->clients.items[happened->connection];
    if (happened->kind == EVENT_RELAY_CLOSE) {
        who->ended = true;
        who->dropped = !who->left;
    }
    if (record(self, *happened) && happened->kind == EVENT_RECEIVE) {
        (happened->message.is_message ? take_line : take_bytes)(self, who, happened->bytes, happened->length);
    }
}

static bool can_go_on(const play *self) {
    return !self->outcome->interrupted && !self->overflowed && !judge_has_failed(self->judge);
}

bool play_wait_once(play *self, coproto_time until) {
    if (!can_go_on(self)) {
        return false;
    }
    coproto_time slice_end = link_now(self->link) + JUDGING_SLICE;
    if (!link_wait(self->link, until < slice_end ? until : slice_end)) {
        self->outcome->interrupted = true;
    } else if (!self->overflowed) {
        judge_advance(self->judge, link_now(self->link));
    }
    return can_go_on(self);
}

bool play_wait_until(play *self, coproto_time until) {
    do {
        if (!play_wait_once(self, until)) {
            return false;
        }
    } while (link_now(self->link) < until);
    return true;
}

static bool is_owed(play *self, coproto_time give_up) {
    coproto_time due = judge_owed_until(self->judge);
    coproto_time now = link_now(self->link);
    return due != 0 && due >= now && now < give_up;
}

static coproto_time later_of(coproto_time a, coproto_time b) {
    return a > b ? a : b;
}

/* The forwarding delay runs beside the wait for what is owed, and markers end it. The margin always follows.
 */
static coproto_time handled_at(const play *self) {
    const drive_settings *settings = self->settings;
    coproto_time delay_ends = judge_has_markers(self->judge)
                                  ? 0
                                  : later_of(self->last_change, self->relay_sends_until) + settings->delay;
    return later_of(link_now(self->link), delay_ends) + settings->settle - settings->delay;
}

static coproto_time end_of_patience(play *self) {
    return link_now(self->link) + MAX_SYNC_DEADLINES * self->settings->judging.deadline;
}

static bool await_owed_until(play *self, coproto_time give_up) {
    while (is_owed(self, give_up)) {
        if (!play_wait_once(self, judge_owed_until(self->judge) + 1)) {
            return false;
        }
    }
    return true;
}

bool play_await_owed(play *self) {
    return await_owed_until(self, end_of_patience(self));
}

/* The settle time counts from when the relay surely has all, since the network may have had to repeat some.
 */
static bool await_transit(play *self) {
    coproto_time until = link_now(self->link) + self->settings->judging.deadline;
    while (link_is_in_transit(self->link) && !judge_has_markers(self->judge) &&
           link_now(self->link) < until) {
        if (!play_wait_once(self, link_now(self->link) + TRANSIT_LOOK)) {
            return false;
        }
        self->last_change = link_now(self->link);
    }
    return true;
}

bool play_sync(play *self) {
    coproto_time give_up = end_of_patience(self);
    do {
        if (!await_owed_until(self, give_up) || (self->unsettled && !await_transit(self))) {
            return false;
        }
        if (self->unsettled) {
            self->silent_at = link_now(self->link) + self->settings->settle;
        }
        if (!play_wait_until(self, handled_at(self))) {
            return false;
        }
    } while (is_owed(self, give_up));
    record(self, (event){.kind = EVENT_SETTLED, .time = link_now(self->link)});
    LIST_DROP(self->settle_times, self->settle_times.count == 2 * KEPT_SETTLES ? KEPT_SETTLES : 0);
    LIST_ADD(self->settle_times, link_now(self->link));
    self->unsettled = false;
    return can_go_on(self);
}

bool play_await_silence(play *self) {
    return link_now(self->link) >= self->silent_at || play_wait_until(self, self->silent_at);
}

static void copy_verdict(const judge_verdict *verdict, drive_outcome *outcome) {
    for (size_t i = 0; i < verdict->findings.count; i++) {
        LIST_ADD(outcome->findings, finding_copy(&verdict->findings.items[i]));
    }
    for (size_t i = 0; i < verdict->delays.count; i++) {
        LIST_ADD(outcome->delays, verdict->delays.items[i]);
    }
    outcome->soak.deliveries = verdict->arrivals.total;
    outcome->soak.median_delay = histogram_quantile(&verdict->arrivals, 0.5);
    outcome->soak.high_delay = histogram_quantile(&verdict->arrivals, 0.99);
    outcome->exercised = verdict->exercised;
    outcome->unjudged = verdict->unjudged;
    outcome->choices = verdict->choices;
    outcome->signs_of = verdict->signs_of;
    outcome->types_forwarded = verdict->types_forwarded;
}

void play_conclude(play *self) {
    if (self->concluded) {
        return;
    }
    if (play_sync(self)) {
        /* No later step will come across a packet that is a whole tick late. */
        const drive_settings *settings = self->settings;
        self->silent_at = later_of(self->silent_at, self->last_change + settings->settle + settings->delay);
        play_await_silence(self);
    }
    bool cut_short = self->overflowed || self->outcome->interrupted;
    /* The transcript has to show for how long something that is missing was awaited. */
    if (judge_has_failed(self->judge)) {
        record(self, (event){.kind = EVENT_END, .time = link_now(self->link)});
    }
    judge_finish(self->judge, cut_short ? self->last_event : link_now(self->link));
    self->concluded = true;
    const judge_verdict *verdict = judge_result(self->judge);
    copy_verdict(verdict, self->outcome);
    /* No two plays of a soak or a long capture are alike. They have traffic enough for runs to show. */
    for (size_t i = 0; i < verdict->losses.count && !self->keeps_only_recent; i++) {
        loss_add(&self->outcome->losses, verdict->losses.items[i]);
    }
    if (self->overflowed && self->outcome->findings.count == 0) {
        self->outcome->skipped = string_printf(
            "the traffic passed %d MB or %d events, the most that is judged", MAX_MEGABYTES, MAX_EVENTS);
    }
}

coproto_time play_close_allowance(const play *self) {
    coproto_time allowance = 4 * self->settings->settle;
    return allowance > LEAST_CLOSE_ALLOWANCE ? allowance : LEAST_CLOSE_ALLOWANCE;
}
