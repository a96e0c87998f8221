#include "audit/audit.h"

#include "support/user_file.h"

#include <stdlib.h>
#include <string.h>

/* A missing packet is found some 4 s after its cause, and half of this holds that much of 16 players. */
enum { MOST_RECENT_BYTES = 24 << 20 };

static audited_player *player_of(audit *self, uint32_t connection) {
    return connection < self->players.count ? &self->players.items[connection] : NULL;
}

static void on_packet(void *user, uint32_t connection, bool from_client, coproto_type type) {
    audit *self = user;
    audited_player *player = player_of(self, connection);
    self->packets[from_client][type]++;
    if (player != NULL) {
        ++*(from_client ? &player->sent : &player->received);
    }
}

static void on_id(void *user, uint32_t connection, uint32_t id) {
    audited_player *player = player_of(user, connection);
    if (player != NULL) {
        player->id = id;
    }
}

static void on_host(void *user, uint32_t id, coproto_time since) {
    audit *self = user;
    if (self->hosts.count < AUDIT_MOST_LISTED) {
        LIST_ADD(self->hosts, (audited_host){id, since});
    }
}

static void start_judge(audit *self) {
    self->limits = self->asked.limits != NULL ? *self->asked.limits : self->capture.limits;
    if (self->asked.max_players != 0) {
        self->limits.max_players = self->asked.max_players;
    }
    self->judging =
        judge_new(&(judge_settings){.limits = self->limits,
                                    .deadline = (coproto_time)(JUDGE_DEADLINE * self->asked.patience),
                                    .epoch = self->capture.epoch,
                                    .fresh_relay = self->capture.fresh_relay,
                                    .real_traffic = !self->capture.from_runner,
                                    .watcher = {self, on_packet, on_id, on_host}});
}

static void note_connection(audit *self, const event *happened) {
    audited_player *player = player_of(self, happened->connection);
    if (happened->kind == EVENT_OPEN) {
        self->midway += happened->midway;
        if (self->connections++ < AUDIT_MOST_LISTED) {
            audited_player added = {.opened = happened->time, .closed = COPROTO_NEVER};
            text address = {0};
            text_add_printable(&address, happened->bytes, happened->length, sizeof added.address);
            snprintf(added.address, sizeof added.address, "%s", address.bytes);
            text_free(&address);
            LIST_ADD(self->players, added);
        }
    } else if ((happened->kind == EVENT_CLIENT_CLOSE || happened->kind == EVENT_RELAY_CLOSE) &&
               player != NULL && player->closed == COPROTO_NEVER) {
        player->closed = happened->time;
        player->closed_by_relay = happened->kind == EVENT_RELAY_CLOSE;
    }
    self->gaps += happened->kind == EVENT_SEND_GAP || happened->kind == EVENT_RECEIVE_GAP;
}

/* Of a run of reads, only the first is kept. */
static void keep_client_side(transcript *kept, event happened) {
    if (happened.kind == EVENT_RECEIVE) {
        if (kept->events.count > 0 && kept->events.items[kept->events.count - 1].kind == EVENT_RECEIVE) {
            return;
        }
        happened.length = 0;
    }
    transcript_add(kept, &happened);
}

static void keep_recent(audit *self, const event *happened) {
    while (self->recent_size > MOST_RECENT_BYTES) {
        size_t older = (self->recent.events.count + 1) / 2;
        self->recent_size -= transcript_forget(&self->recent, older) + older * sizeof(event);
    }
    transcript_add(&self->recent, happened);
    self->recent_size += happened->length + sizeof(event);
}

static void tell_witness(audit *self) {
    const finding_list *findings = &judge_result(self->judging)->findings;
    while (self->asked.witness != NULL && self->witnessed < findings->count) {
        self->asked.witness(self->asked.witness_user, &self->recent, &findings->items[self->witnessed++]);
    }
}

static void on_event(void *user, const event *happened) {
    audit *self = user;
    if (self->judging == NULL) {
        start_judge(self);
    }
    self->end = happened->time;
    note_connection(self, happened);
    judge_feed(self->judging, happened);
    if (self->asked.witness != NULL) {
        keep_recent(self, happened);
        tell_witness(self);
    }
    if (self->asked.client_side != NULL) {
        keep_client_side(self->asked.client_side, *happened);
    }
}

static void add_notes(audit *self) {
    if (self->capture.remark != NULL) {
        LIST_ADD(self->notes, self->capture.remark);
    }
    if (self->midway > 0) {
        LIST_ADD(self->notes,
                 string_printf("%llu connections were open before the capture began. Their handshakes, their "
                               "timeouts and whether their hits were owed are not judged.",
                               (unsigned long long)self->midway));
    }
    if (judge_result(self->judging)->saw_outsiders) {
        LIST_ADD(self->notes,
                 string_printf("The relay had players whose connections are not wholly in the capture. What "
                               "they sent, the capacity and the choice of host are not judged."));
    }
    if (self->gaps > 0) {
        LIST_ADD(self->notes,
                 string_printf("The capture has %llu gaps, from lost packets or the snap length. What the "
                               "missing bytes may have held or caused is not judged.",
                               (unsigned long long)self->gaps));
    }
    if (!self->capture.from_runner) {
        LIST_ADD(self->notes,
                 string_printf(
                     "What a client applies (CLN-5, CLN-6) does not show on the wire. Nor do short freezes, "
                     "or the moment at which its weather changed (CLN-2 to CLN-4)."));
    }
    if (self->limits.max_players == 0) {
        LIST_ADD(self->notes, string_printf("Capacity (SES-5, SES-6) is not judged without --max-players."));
    }
}

bool audit_run(audit *self, audit_request asked, text *error) {
    self->asked = asked;
    if (!capture_read(asked.path, asked.port, &self->capture, on_event, self, error) ||
        self->connections == 0) {
        free(self->capture.remark);
        return error->length == 0 && user_file_error(error, asked.path, 0, "the capture has no connection");
    }
    judge_finish(self->judging, self->end);
    tell_witness(self);
    add_notes(self);
    return true;
}

void audit_free(audit *self) {
    if (self->judging != NULL) {
        judge_free(self->judging);
    }
    for (size_t i = 0; i < self->notes.count; i++) {
        free(self->notes.items[i]);
    }
    transcript_free(&self->recent);
    free(self->notes.items);
    free(self->players.items);
    free(self->hosts.items);
}

bool audit_has_failed(const audit *self, bool strict) {
    const finding_list *findings = &judge_result(self->judging)->findings;
    return strict ? findings->count > 0 : finding_list_first_must(findings) != NULL;
}
