/* The forwarder, between two plain UDP sockets that stand where the library and the relay would. */
#include "link/forwarder.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { DATA = 0x80, CLOSED = 36, ENOUGH = 3, PATIENCE_MILLISECONDS = 20000 };

typedef struct {
    uv_udp_t socket;
    socket_address peer;
    unsigned got[256]; /* datagrams, by their first byte */
} end;

static uv_loop_t loop;
static uv_timer_t patience;
static end library, relay;
static forwarder *passing;
static relay_end last_shown;

static void lend(uv_handle_t *socket, size_t suggested, uv_buf_t *buffer) {
    (void)socket;
    (void)suggested;
    static char bytes[16];
    *buffer = uv_buf_init(bytes, sizeof bytes);
}

static void count(uv_udp_t *socket, ssize_t length, const uv_buf_t *buffer, const struct sockaddr *from,
                  unsigned flags) {
    (void)flags;
    end *own = socket->data;
    if (length > 0) {
        own->got[(unsigned char)buffer->base[0]]++;
        own->peer.v4 = *(const struct sockaddr_in *)(const void *)from;
    }
}

static socket_address open_end(end *own) {
    socket_address address = endpoint_local(0);
    *own = (end){.socket.data = own};
    assert_int_equal(uv_udp_init(&loop, &own->socket), 0);
    assert_int_equal(uv_udp_bind(&own->socket, &address.any, 0), 0);
    assert_int_equal(uv_udp_getsockname(&own->socket, &address.any, &(int){sizeof address}), 0);
    assert_int_equal(uv_udp_recv_start(&own->socket, lend, count), 0);
    return address;
}

static void send_from(end *own, unsigned char first) {
    uv_buf_t buffer = uv_buf_init((char *)&first, 1);
    assert_int_equal(uv_udp_try_send(&own->socket, &buffer, 1, &own->peer.any), 1);
}

static void await_count(const unsigned *counted, unsigned wanted) {
    while (*counted < wanted) {
        assert_true(uv_is_active((uv_handle_t *)&patience));
        uv_run(&loop, UV_RUN_ONCE);
    }
}

static void note_shown(void *user, relay_end shown) {
    (void)user;
    last_shown = shown;
}

static void do_nothing(uv_timer_t *timer) {
    (void)timer;
}

/* A datagram has passed each way. */
static int connect_ends(void **state) {
    (void)state;
    assert_int_equal(uv_loop_init(&loop), 0);
    uv_timer_init(&loop, &patience);
    uv_timer_start(&patience, do_nothing, PATIENCE_MILLISECONDS, 0);
    socket_address address = open_end(&relay);
    open_end(&library);
    uint16_t port;
    passing = forwarder_open(&loop, &address, 0, note_shown, NULL, &port);
    library.peer = endpoint_local(port);
    send_from(&library, DATA);
    await_count(&relay.got[DATA], 1);
    send_from(&relay, DATA);
    await_count(&library.got[DATA], 1);
    return 0;
}

static int close_ends(void **state) {
    (void)state;
    forwarder_close(passing);
    uv_close((uv_handle_t *)&library.socket, NULL);
    uv_close((uv_handle_t *)&relay.socket, NULL);
    uv_close((uv_handle_t *)&patience, NULL);
    uv_run(&loop, UV_RUN_DEFAULT);
    return uv_loop_close(&loop);
}

static void while_it_is_open_only_the_relay_gets_repeats(void **state) {
    (void)state;
    await_count(&relay.got[DATA], ENOUGH);
    assert_int_equal(library.got[DATA], 1);
    assert_int_equal(last_shown, RELAY_END_OPEN);
}

static void a_library_that_has_closed_gets_something_to_answer(void **state) {
    (void)state;
    forwarder_note_closing(passing);
    await_count(&library.got[DATA], ENOUGH);
}

static void the_relays_close_is_shown_and_repeated(void **state) {
    (void)state;
    send_from(&relay, CLOSED);
    await_count(&library.got[CLOSED], ENOUGH);
    assert_int_equal(last_shown, RELAY_END_CLOSED);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(while_it_is_open_only_the_relay_gets_repeats, connect_ends,
                                        close_ends),
        cmocka_unit_test_setup_teardown(a_library_that_has_closed_gets_something_to_answer, connect_ends,
                                        close_ends),
        cmocka_unit_test_setup_teardown(the_relays_close_is_shown_and_repeated, connect_ends, close_ends),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
