/* Clients drive the reference relay in memory, and the judge must find nothing. Bytes wait in both
 * directions until a command moves them, so every race is in reach.
 *
 *   o O  open, from its own address or a shared one    c r  close, reset
 *   > ]  send a line, or a line without its LF          b L  send it 70 times; send an oversized line
 *   h j  send hello; open and send hello                p d  the relay reads; the client reads
 *   s    all bytes move, and the relay has settled      t T  time passes                                  */
#include "judge/judge.h"
#include "support/text.h"
#include "targets/commands.h"
#include "targets/extensions.h"
#include "targets/target.h"

#include <coproto/relay.h>

enum { CAPACITY = 3, BURST = 70, MOST_BURSTS = 6, MOST_COMMANDS = 48 };

typedef struct {
    uint32_t connection, id;
    bool open;         /* as the client sees it */
    bool leaving;      /* its close is on the way to the relay */
    bool relay_closed; /* the relay's is on the way to the client */
    text upstream, downstream;
} peer;

typedef struct {
    coproto_relay *relay;
    judge *judging;
    coproto_time now;
    uint32_t connections;
    unsigned bursts;
    peer peers[CLIENT_COUNT];
} session;

static void on_send(void *connection, const char *bytes, size_t length) {
    text_add(&((peer *)connection)->downstream, bytes, length);
}

static void on_close(void *connection) {
    ((peer *)connection)->relay_closed = true;
}

static void note(session *self, event_kind kind, const peer *who, const char *bytes, size_t length) {
    self->now += 1000;
    judge_feed(self->judging, &(event){.kind = kind,
                                       .time = self->now,
                                       .connection = who->connection,
                                       .bytes = bytes,
                                       .length = length});
}

static void relay_reads(session *self, peer *who) {
    if (who->upstream.length > 0) {
        coproto_relay_receive(self->relay, who->id, who->upstream.bytes, who->upstream.length, self->now);
        text_clear(&who->upstream);
    }
    if (who->leaving) {
        coproto_relay_leave(self->relay, who->id, self->now);
        who->leaving = false;
    }
}

static void client_reads(session *self, peer *who) {
    if (who->open && who->downstream.length > 0) {
        note(self, EVENT_RECEIVE, who, who->downstream.bytes, who->downstream.length);
    }
    who->downstream.length = 0;
    if (who->open && who->relay_closed) {
        note(self, EVENT_RELAY_CLOSE, who, NULL, 0);
        who->open = false;
    }
}

static void move_all_bytes(session *self) {
    for (int i = 0; i < 2 * CLIENT_COUNT; i++) {
        (i < CLIENT_COUNT ? relay_reads : client_reads)(self, &self->peers[i % CLIENT_COUNT]);
    }
}

static void pass_time(session *self, coproto_time duration) {
    move_all_bytes(self);
    coproto_time until = self->now + duration;
    for (coproto_time due; (due = coproto_relay_deadline(self->relay)) <= until;) {
        self->now = due > self->now ? due : self->now;
        coproto_relay_expire(self->relay, self->now);
        move_all_bytes(self);
    }
    self->now = until > self->now ? until : self->now;
    judge_advance(self->judging, self->now);
}

static void open_connection(session *self, peer *who, bool shared_address) {
    if (who->open) {
        return;
    }
    relay_reads(self, who);
    who->connection = self->connections++;
    who->open = true;
    who->relay_closed = false;
    who->downstream.length = 0;
    coproto_address from = {{0}};
    int length =
        snprintf((char *)from.bytes, sizeof from.bytes, "%u", shared_address ? 0 : self->connections);
    note(self, EVENT_OPEN, who, (const char *)from.bytes, (size_t)length);
    who->id = coproto_relay_open(self->relay, from, who, self->now);
}

static void send_bytes(session *self, peer *who, const char *bytes, size_t length) {
    if (who->open && length > 0) {
        note(self, EVENT_SEND, who, bytes, length);
        text_add(&who->upstream, bytes, length);
    }
}

static void send_much(session *self, peer *who, const command *next) {
    static char oversized[COPROTO_MAX_LINE + 1];
    if (self->bursts++ >= MOST_BURSTS) {
        return;
    }
    if (next->letter == 'L') {
        send_bytes(self, who, memset(oversized, ' ', sizeof oversized), sizeof oversized);
    }
    for (int i = 0; next->letter == 'b' && next->length < 128 && i < BURST; i++) {
        send_bytes(self, who, next->rest, next->length);
    }
}

static void obey(session *self, const command *next) {
    static const char HELLO[] = "{\"type\":\"hello\",\"protocolVersion\":2}\n";
    peer *who = &self->peers[next->client];
    char letter = next->letter;
    if (letter == 'o' || letter == 'O' || letter == 'j') {
        open_connection(self, who, letter == 'O');
    }
    if (letter == 'h' || letter == 'j') {
        send_bytes(self, who, HELLO, sizeof HELLO - 1);
    } else if (letter == '>' || (letter == ']' && next->length > 0)) {
        send_bytes(self, who, next->rest, next->length - (letter == ']'));
    } else if (letter == 'b' || letter == 'L') {
        send_much(self, who, next);
    } else if ((letter == 'c' || letter == 'r') && who->open) {
        note(self, EVENT_CLIENT_CLOSE, who, NULL, 0);
        who->upstream.length = letter == 'r' ? 0 : who->upstream.length;
        who->open = false;
        who->leaving = true;
    } else if (letter == 'p' || letter == 'd') {
        (letter == 'p' ? relay_reads : client_reads)(self, who);
    } else if (letter == 's') {
        move_all_bytes(self);
        note(self, EVENT_SETTLED, who, NULL, 0);
    } else if (letter == 't' || letter == 'T') {
        pass_time(self, command_milliseconds(next) * COPROTO_MILLISECOND);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    use_extensions_for(data, size);
    coproto_relay_config config = {coproto_limits_standard(), 1.8e9, on_send, on_close};
    config.limits.max_players = CAPACITY;
    judge_settings settings = {
        .limits = config.limits, .deadline = JUDGE_DEADLINE, .epoch = config.epoch, .fresh_relay = true};
    /* A first line of "?" keeps the capacity from the judge, and one of "!" turns legacy activation off. */
    settings.limits.max_players = size > 0 && data[0] == '?' ? 0 : CAPACITY;
    settings.limits.legacy_activation = config.limits.legacy_activation = size == 0 || data[0] != '!';
    session self = {.relay = coproto_relay_new(&config), .judging = judge_new(&settings)};
    command next;
    for (int count = 0; count < MOST_COMMANDS && command_next(&data, &size, &next); count++) {
        obey(&self, &next);
    }
    pass_time(&self, JUDGE_DEADLINE + COPROTO_MILLISECOND);
    judge_finish(self.judging, self.now);
    const finding_list *findings = &judge_result(self.judging)->findings;
    for (size_t i = 0; i < findings->count; i++) {
        const finding *found = &findings->items[i];
        fprintf(stderr, "judge: %s %s; expected %s; actual %s\n", coproto_rule_id(found->rule),
                found->message, found->expected, found->actual);
    }
    REQUIRE(findings->count == 0);
    for (int i = 0; i < CLIENT_COUNT; i++) {
        text_free(&self.peers[i].upstream);
        text_free(&self.peers[i].downstream);
    }
    judge_free(self.judging);
    coproto_relay_free(self.relay);
    return 0;
}
