#include "bench.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct {
    coproto_relay *relay;
    coproto_time now;
    bench_client clients[2048];
    uint32_t client_count;
    coproto_packet last;
} bench;

static void on_send(void *connection, const char *bytes, size_t length) {
    bench_client *who = connection;
    assert_false(who->closed);
    who->inbox = realloc(who->inbox, who->length + length);
    memcpy(who->inbox + who->length, bytes, length);
    who->length += length;
}

static void on_close(void *connection) {
    bench_client *who = connection;
    assert_false(who->closed);
    who->closed = true;
}

void restart_with(coproto_limits limits) {
    coproto_relay_free(bench.relay);
    bench.relay = coproto_relay_new(&(coproto_relay_config){limits, EPOCH, on_send, on_close});
    assert_non_null(bench.relay);
}

void number_from(uint32_t id) {
    coproto_relay_number_from(bench.relay, id);
}

int bench_set_up(void **state) {
    (void)state;
    restart_with(coproto_limits_standard());
    return 0;
}

int bench_tear_down(void **state) {
    (void)state;
    coproto_relay_free(bench.relay);
    coproto_packet_free(&bench.last);
    for (uint32_t i = 0; i < bench.client_count; i++) {
        free(bench.clients[i].inbox);
    }
    memset(&bench, 0, sizeof bench);
    return 0;
}

coproto_time next_deadline(void) {
    return coproto_relay_deadline(bench.relay);
}

void advance_to(coproto_time now) {
    bench.now = now;
    coproto_relay_expire(bench.relay, now);
}

bench_client *open_from(uint32_t address) {
    coproto_address source = {{0}};
    memcpy(source.bytes, &address, sizeof address);
    bench_client *who = &bench.clients[bench.client_count++];
    who->id = coproto_relay_open(bench.relay, source, who, bench.now);
    return who;
}

bench_client *open_pending(void) {
    bench_client *who = open_from(UINT32_MAX - bench.client_count);
    assert_true(expect_member(who, COPROTO_WELCOME, COPROTO_PLAYER_ID) == who->id);
    return who;
}

bench_client *join(void) {
    bench_client *who = open_pending();
    say(who, HELLO);
    assert_true(expect_member(who, COPROTO_SESSION_READY, COPROTO_PLAYER_ID) == who->id);
    return who;
}

void leave(const bench_client *who) {
    coproto_relay_leave(bench.relay, who->id, bench.now);
}

void send_bytes(const bench_client *who, const char *bytes, size_t length) {
    coproto_relay_receive(bench.relay, who->id, bytes, length, bench.now);
}

void say(const bench_client *who, const char *format, ...) {
    static char line[2 * COPROTO_MAX_LINE];
    va_list arguments;
    va_start(arguments, format);
    size_t length = (size_t)vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    for (char *quote = line; (quote = strchr(quote, '\'')) != NULL;) {
        *quote = '"';
    }
    line[length] = '\n';
    send_bytes(who, line, length + 1);
}

void move_to(const bench_client *who, unsigned cell, unsigned worldspace, double x, double y) {
    say(who, "{'type':'transform','x':%g,'y':%g,'z':0,'angleZ':0,'cellId':'%08X','worldspaceId':'%08X'}", x,
        y, cell, worldspace);
}

const coproto_packet *expect(bench_client *who, coproto_type type) {
    assert_true(who->taken < who->length);
    const char *line = who->inbox + who->taken;
    const char *end = memchr(line, '\n', who->length - who->taken);
    assert_non_null(end);
    who->taken += (size_t)(end - line) + 1;
    coproto_packet_free(&bench.last);
    assert_true(coproto_validate(line, (size_t)(end - line), COPROTO_FROM_RELAY, &bench.last));
    assert_int_equal(bench.last.type, type);
    assert_true(bench.last.issue_count == 0 || coproto_rule_level(bench.last.issues[0].rule) == COPROTO_OPEN);
    return &bench.last;
}

double expect_member(bench_client *who, coproto_type type, coproto_member member) {
    const coproto_record *members = &expect(who, type)->members;
    assert_true(coproto_record_has(members, member));
    return members->value[member];
}

void expect_dismissal(bench_client *who) {
    assert_non_null(expect(who, COPROTO_SESSION_ENDED)->code);
    assert_int_equal(take_all(who), 0);
    assert_true(who->closed);
}

unsigned take_all(bench_client *who) {
    unsigned count = 0;
    for (; who->taken < who->length; who->taken++) {
        count += who->inbox[who->taken] == '\n';
    }
    return count;
}
