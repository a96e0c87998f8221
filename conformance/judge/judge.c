#include "judge/judge.h"

#include "judge/attempts.h"
#include "judge/backlog.h"
#include "judge/carried_over.h"
#include "judge/clients.h"
#include "judge/clock_jumps.h"
#include "judge/deferred.h"
#include "judge/forgetting.h"
#include "judge/gaps.h"
#include "judge/host_conduct.h"
#include "judge/leaving.h"
#include "judge/line_cache.h"
#include "judge/lines.h"
#include "judge/owed.h"
#include "judge/parts.h"
#include "judge/received.h"
#include "judge/sent.h"
#include "judge/session.h"
#include "judge/timeouts.h"
#include "judge/unknown_lines.h"

#include <stdlib.h>

#define SWEEP_INTERVAL (100 * COPROTO_MILLISECOND)

static void add_parts(judge *self) {
    static const judge_hooks *const HOOKS[] = {
#define EXTENSION(name) &name##_judge,
#include "../../extensions/list.def"
#undef EXTENSION
    };
    COPROTO_FOR_EACH_EXTENSION(number, coproto_extensions_in_use()) {
        self->parts[self->part_count++] =
            (judge_part){HOOKS[number], self, memory_new(HOOKS[number]->state_size)};
    }
    FOR_EACH_PART_WITH(begin, part, self) {
        part->hooks->begin(part);
    }
}

judge *judge_new(const judge_settings *settings) {
    static const judged_window WHOLE;
    judge *self = memory_new(sizeof *self);
    self->settings = *settings;
    self->settings.window = settings->window != NULL ? settings->window : &WHOLE;
    carried_over_begin(self);
    add_parts(self);
    self->capacity_seen = 1;
    self->cache = line_cache_new();
    for (coproto_type type = 0; !settings->fresh_relay && (int)type < COPROTO_GAMEPLAY_TYPES; type++) {
        unknown_lines_excuse_cache(self, NULL, type, NOT_JUDGED_EARLIER_CACHE);
    }
    return self;
}

void judge_free(judge *self) {
    while (self->clients.count > 0) {
        client_remove(self, self->clients.count - 1);
    }
    FOR_EACH_PART_WITH(free_state, part, self) {
        part->hooks->free_state(part->state);
    }
    for (size_t i = 0; i < self->part_count; i++) {
        free(self->parts[i].state);
    }
    deferred_free(self);
    excuses_free(&self->outside_excuses);
    finding_list_free(&self->verdict.findings);
    free(self->verdict.delays.items);
    free(self->verdict.losses.items);
    line_cache_free(self->cache);
    free(self->clients.items);
    free(self->by_leave.items);
    free(self->slot_taken.items);
    free(self->attempts.items);
    free(self->to_infer.items);
    free(self);
}

void judge_keep_delays(judge *self) {
    self->keep_delays = true;
}

static void sweep(judge *self, bool end) {
    /* With real traffic, nobody is waiting for the verdict, and a close or a late copy may yet explain. */
    self->overdue_before =
        self->now - self->settings.deadline * (self->settings.real_traffic && !end ? 2 : 1);
    deferred_expire(self);
    FOR_EACH_PART_WITH(collect, part, self) {
        part->hooks->collect(part, end);
    }
    FOR_EACH_CLIENT(self, each) {
        /* All that it did has been judged by then. */
        if (each->leave_judged) {
            continue;
        }
        leaving_check_presence(self, each);
        owed_collect(self, each, end);
        timeouts_check(self, each);
        if (end) {
            host_conduct_interrupt(self, each);
        }
    }
    if (self->now >= self->next_sweep) {
        self->next_sweep = self->now + SWEEP_INTERVAL;
        forget_old(self);
    }
}

static void settle(judge *self) {
    /* A relay that breaks FRM-15 may be stuck on a client that is not reading. */
    if (self->settings.ignore_settled || backlog_oldest(self, self->now) < self->now) {
        return;
    }
    self->settled = self->now;
    FOR_EACH_CLIENT(self, each) {
        /* A relay may be far behind with a client that is past the rate. */
        if (each->traffic.throttled_until <= self->now) {
            lines_settle(self, each);
            if (each->closed != NEVER) {
                session_note_gone(self, each);
            }
        }
    }
    FOR_EACH_PART_WITH(settled, part, self) {
        part->hooks->settled(part);
    }
}

static void handle(judge *self, client *subject, const event *happened) {
    switch (happened->kind) {
    case EVENT_SEND:
        if (subject->closed == NEVER && happened->message.is_message) {
            sent_message(self, subject, happened);
        } else if (subject->closed == NEVER) {
            sent_bytes(self, subject, happened->bytes, happened->length);
        }
        break;
    case EVENT_RECEIVE:
        if (happened->message.is_message) {
            received_message(self, subject, happened);
        } else {
            received_bytes(self, subject, happened->bytes, happened->length);
        }
        break;
    case EVENT_CLIENT_CLOSE:
        leaving_by_client(self, subject);
        break;
    case EVENT_RELAY_CLOSE:
        leaving_by_relay(self, subject, happened->reset);
        break;
    case EVENT_SEND_GAP:
        gap_in_sent(self, subject, happened->until);
        break;
    case EVENT_RECEIVE_GAP:
        gap_in_received(self, subject, happened->until);
        break;
    case EVENT_STALL:
        backlog_stall(self, subject);
        break;
    case EVENT_STANDING:
        carried_over_adopt(self, subject, happened);
        break;
    default:
        backlog_resume(self, subject);
        break;
    }
    if (event_has_traffic(happened) || (happened->kind == EVENT_CLIENT_CLOSE && !happened->reset)) {
        gap_note_bytes(self, subject, happened->kind == EVENT_RECEIVE);
    }
    /* A gap holds at least a part of one packet. */
    self->verdict.unjudged.packets[NOT_JUDGED_GAP] += event_is_gap(happened);
}

void judge_feed(judge *self, const event *happened) {
    carried_over_advance(self, happened->time);
    if (happened->follows_clock_jump) {
        clock_jump_note(self, happened);
    }
    self->now = later(self->now + 1, happened->time);
    self->clock = happened->time;
    self->place = happened->place;
    if (happened->kind == EVENT_SETTLED) {
        settle(self);
    } else if (happened->kind == EVENT_OPEN) {
        client *opener = client_add(self, happened);
        if (happened->midway) {
            gap_at_beginning(self, opener);
        } else {
            attempt_begin(self, opener);
        }
    } else if (happened->kind != EVENT_END) {
        client *subject = client_of(self, happened->connection);
        if (subject != NULL) {
            handle(self, subject, happened);
        }
    }
    if (self->now >= self->next_sweep) {
        sweep(self, false);
    }
}

void judge_advance(judge *self, coproto_time now) {
    self->now = later(self->now, now);
    self->clock = now;
    sweep(self, false);
}

coproto_time judge_owed_until(judge *self) {
    coproto_time due = deferred_expire(self);
    FOR_EACH_CLIENT(self, each) {
        due = later(due, owed_next_due(self, each));
    }
    FOR_EACH_PART_WITH(next_due, part, self) {
        due = later(due, part->hooks->next_due(part));
    }
    return due;
}

void judge_finish(judge *self, coproto_time now) {
    self->now = later(self->now, now);
    self->clock = now;
    sweep(self, true);
    deferred_abandon(self);
}

const judge_verdict *judge_result(const judge *self) {
    return &self->verdict;
}

bool judge_allows_refusal(const judge *self, coproto_type type, coproto_time since) {
    bool has_any = false;
    FOR_EACH_CLIENT(self, each) {
        const stream *lines = &each->streams[type];
        for (size_t i = lines->kept.count; i-- > 0 && lines->kept.items[i]->sent >= since;) {
            if (line_refusal(lines->kept.items[i]) == NO) {
                return false;
            }
            has_any = true;
        }
    }
    return has_any;
}

bool judge_has_failed(const judge *self) {
    return self->failed;
}
