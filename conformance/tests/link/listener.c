#include "listener.h"

#include <string.h>

#define PATIENCE (120 * COPROTO_SECOND)

relay_link *tested;
heard_connection heard[16];

static void on_event(void *user, const event *happened) {
    (void)user;
    heard_connection *connection = &heard[happened->connection];
    assert_false(connection->closed);
    if (happened->kind == EVENT_OPEN) {
        memcpy(connection->source, happened->bytes, happened->length);
    } else if (happened->kind == EVENT_RECEIVE) {
        text_add(&connection->received, happened->bytes, happened->length);
    } else if (happened->kind == EVENT_RELAY_CLOSE) {
        connection->closed = true;
        connection->reset = happened->reset;
        connection->closed_at = happened->time;
    }
}

void start_link(target relay) {
    if (relay.limits.packet_rate == 0) {
        relay.limits = coproto_limits_standard();
    }
    text error = {0};
    tested = link_start(&relay, &error);
    assert_string_equal(text_string(&error), "");
    link_listen(tested, on_event, NULL);
}

int stop_link(void **state) {
    (void)state;
    link_stop(tested);
    tested = NULL;
    for (size_t i = 0; i < COUNT_OF(heard); i++) {
        text_free(&heard[i].received);
    }
    memset(heard, 0, sizeof heard);
    return 0;
}

void expect_no_start(target relay, const char *first, const char *second) {
    text error = {0};
    assert_null(link_start(&relay, &error));
    if (strstr(text_string(&error), first) == NULL || strstr(text_string(&error), second) == NULL) {
        fail_msg("the error was: %s", text_string(&error));
    }
    text_free(&error);
}

void send_text(uint32_t connection, const char *line) {
    link_send(tested, connection, line, strlen(line));
}

static void wait_once(coproto_time deadline) {
    assert_true(link_now(tested) < deadline);
    assert_true(link_wait(tested, deadline));
}

void await_text(uint32_t connection, const char *wanted) {
    coproto_time deadline = link_now(tested) + PATIENCE;
    while (strstr(text_string(&heard[connection].received), wanted) == NULL) {
        assert_false(heard[connection].closed);
        wait_once(deadline);
    }
}

void await_close(uint32_t connection) {
    coproto_time deadline = link_now(tested) + PATIENCE;
    while (!heard[connection].closed) {
        wait_once(deadline);
    }
}

uint32_t join(void) {
    uint32_t connection = link_open(tested, link_new_address(tested));
    send_text(connection, HELLO);
    await_text(connection, "sessionReady");
    return connection;
}
