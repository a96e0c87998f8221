/* Launched and running relays. Given a mode and a port, this program is the relay. */
#include "../listener.h"

#include "link/addresses.h"
#include "link/endpoint.h"
#include "link/launch.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *program;

static int serve_reference(const socket_address *address) {
    coproto_limits limits = coproto_limits_standard();
    return server_start(uv_default_loop(), address, &limits, &(text){0}) == NULL ||
           uv_run(uv_default_loop(), UV_RUN_DEFAULT);
}

/* Greets each connection in turn, and then: "junk" never stops; "crash" dies at the first byte. */
static int serve_badly(const socket_address *address, const char *mode) {
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    if (bind(listener, &address->any, sizeof address->v4) != 0 || listen(listener, 8) != 0) {
        return 1;
    }
    for (char bytes[4096] = "hi";;) {
        int client = accept(listener, NULL, NULL);
        while (send(client, bytes, sizeof bytes, 0) > 0 && strcmp(mode, "junk") == 0) {
        }
        if (recv(client, bytes, 1, MSG_PEEK) > 0) {
            fputs("giving up\n", stderr);
            _exit(3);
        }
        close(client);
    }
}

/* In the command, `relay MODE {port}` runs this program. */
static target launching(const char *command) {
    static char line[4096];
    snprintf(line, sizeof line, "relay() { '%s' \"$@\"; }; %s", program, command);
    return (target){.kind = TARGET_LAUNCH, .command = line, .startup = 120 * COPROTO_SECOND};
}

/* Orphans fall to this process, so this covers every descendant. */
static void assert_no_process_is_left(void) {
    assert_int_equal(waitpid(-1, NULL, WNOHANG), -1);
    assert_int_equal(errno, ECHILD);
}

static void a_talkative_relay_is_drained_into_a_bounded_tail(void **state) {
    (void)state;
    start_link(launching(
        "echo first; yes | head -n 1000000; printf 'last\\033\\n' >&2; relay reference {port} # {port}"));
    join();
    text output = {0};
    assert_false(link_relay_is_down(tested, &output));
    link_relay_output(tested, &output);
    assert_non_null(strstr(output.bytes, "y\nlast\\x1b\n"));
    assert_true(output.length < 200);
    assert_non_null(strstr(output.bytes, "y\n[the middle is left out]\ny\n"));
    assert_memory_equal(output.bytes, "first\ny\n", 8);
    text_free(&output);
}

static void stopping_ends_a_relay_wherever_it_has_gone(void **state) {
    (void)state;
    const char *commands[] = {"trap '' TERM; relay reference {port} &",
                              "timeout 100 \"$RELAY\" reference {port}; true",
                              "setsid \"$RELAY\" reference {port}",
                              "(setsid sh -c 'env -i \"$RELAY\" reference {port} >/dev/null 2>&1 &' &)"};
    setenv("RELAY", program, 1);
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        start_link(launching(commands[i]));
        join();
        stop_link(NULL);
        assert_no_process_is_left();
    }
}

static void stopping_one_relay_spares_another(void **state) {
    (void)state;
    launched_relay other = {0};
    target detached = launching("(relay reference {port} &)");
    text words = {0};
    assert_true(launch_start(&other, &detached, true, &words));
    start_link(detached);
    stop_link(NULL);
    assert_false(launch_is_down(&other, &words));
    launch_stop(&other);
    assert_no_process_is_left();
}

static bool has_printed(const launched_relay *launched, const char *words) {
    text output = {0};
    tail_add_lines(launched->command.output, &output);
    bool has = strstr(text_string(&output), words) != NULL;
    text_free(&output);
    return has;
}

static pid_t start_with_service(launched_relay *launched) {
    target command = launching("setsid sh -c 'echo $$ runs; exec sleep 100' & relay reference {port}");
    text output = {0};
    assert_true(launch_start(launched, &command, true, &output));
    while (!has_printed(launched, "runs")) {
    }
    tail_add_lines(launched->command.output, &output);
    pid_t service = (pid_t)strtol(output.bytes, NULL, 10);
    text_free(&output);
    return service;
}

static void only_the_first_commands_service_is_spared_and_only_while_others_run(void **state) {
    (void)state;
    launched_relay relays[3] = {0};
    pid_t services[] = {start_with_service(&relays[0]), 0, 0};
    services[1] = start_with_service(&relays[1]);
    services[2] = start_with_service(&relays[2]);
    uint16_t first_port = relays[0].port.number;
    launch_stop(&relays[0]);
    launch_stop(&relays[1]);
    assert_true(port_is_reusable(first_port, COPROTO_STREAM));
    assert_int_equal(kill(services[0], 0), 0);
    assert_int_equal(kill(services[1], 0), -1);
    launch_stop(&relays[2]);
    assert_no_process_is_left();
}

static void a_detached_relay_is_not_spared(void **state) {
    (void)state;
    setenv("RELAY", program, 1);
    launched_relay first = {0};
    target detached = launching("setsid \"$RELAY\" reference {port}");
    assert_true(launch_start(&first, &detached, true, &(text){0}));
    start_link(detached);
    uint16_t port = first.port.number;
    launch_stop(&first);
    assert_true(port_is_reusable(port, COPROTO_STREAM));
}

static void a_relay_does_not_outlive_a_killed_runner(void **state) {
    (void)state;
    pid_t runner = fork();
    if (runner == 0) {
        setenv("RELAY", program, 1);
        start_link(launching("setsid \"$RELAY\" reference {port}"));
        raise(SIGKILL);
    }
    alarm(120);
    while (wait(NULL) > 0) {
    }
    alarm(0);
    assert_no_process_is_left();
}

static void a_failed_launch_is_explained(void **state) {
    (void)state;
    expect_no_start(launching("echo no such flag >&2; exit 7 # {port}"), "status 7", "no such flag");
    expect_no_start(launching("true"), "--launch", "{port}");
    target deaf = launching("tail -f /dev/null # {port}");
    deaf.startup = 10 * COPROTO_MILLISECOND;
    expect_no_start(deaf, "did not listen", "0.01 s");
    assert_no_process_is_left();
}

static void a_crash_shows_as_a_reset_and_an_exit_status(void **state) {
    (void)state;
    start_link(launching("relay crash {port}"));
    uint32_t connection = link_open(tested, link_new_address(tested));
    send_text(connection, HELLO);
    text how = {0};
    while (!link_relay_is_down(tested, &how)) {
    }
    send_text(connection, HELLO);
    await_text(connection, "hi");
    await_close(connection);
    assert_true(heard[connection].reset);
    link_relay_output(tested, &how);
    assert_non_null(strstr(how.bytes, "giving up"));
    text_free(&how);
    uint32_t refused = link_open(tested, link_new_address(tested));
    await_close(refused);
    assert_true(heard[refused].reset);
}

static void endless_junk_does_not_hold_a_wait_up(void **state) {
    (void)state;
    start_link(launching("relay junk {port}"));
    await_text(link_open(tested, link_new_address(tested)), "hi");
    assert_true(link_wait(tested, COPROTO_NEVER));
}

static void a_running_relay_is_found_and_missed(void **state) {
    (void)state;
    launched_relay running = {0};
    target command = launching("relay reference {port}");
    text words = {0};
    assert_true(launch_start(&running, &command, true, &words));
    char endpoint[32];
    snprintf(endpoint, sizeof endpoint, "0.0.0.0:%u",
             running.port.number); /* this machine, but not loopback */
    expect_no_start((target){.kind = TARGET_CONNECT, .endpoint = endpoint}, endpoint, "--allow-remote");
    snprintf(endpoint, sizeof endpoint, "localhost:%u", running.port.number);
    start_link((target){.kind = TARGET_CONNECT, .endpoint = endpoint});
    assert_true(link_has_addresses(tested));
    join();
    assert_false(link_relay_is_down(tested, &words));
    launch_stop(&running);
    assert_true(link_relay_is_down(tested, &words));
    text_free(&words);
}

static void endpoints_are_parsed_strictly(void **state) {
    (void)state;
    const char *malformed[] = {
        "",      "localhost", ":1", "localhost:", "localhost:0", "localhost:65536", "localhost:1x",
        "::1:1", "[]:1"};
    socket_address address;
    text error = {0};
    for (size_t i = 0; i < COUNT_OF(malformed); i++) {
        assert_false(endpoint_resolve(malformed[i], &address, &error));
    }
    assert_true(endpoint_resolve("[::1]:65535", &address, &error) && endpoint_is_loopback(&address));
    assert_true(endpoint_resolve("[::]:1", &address, &error) && !endpoint_is_loopback(&address));
    text_free(&error);
}

static void source_addresses_avoid_the_special_ones(void **state) {
    (void)state;
    assert_int_equal(loopback_address_at(0), 0x7F010001);
    assert_int_equal(loopback_address_at(253), 0x7F0100FE);
    assert_int_equal(loopback_address_at(254), 0x7F010101);
    assert_int_equal(loopback_address_at(UINT32_MAX) >> 24, 127);
}

/* An interrupt is for good, so this test comes last. */
static void an_interrupt_ends_a_wait(void **state) {
    (void)state;
    link_catch_interrupts();
    start_link((target){.kind = TARGET_REFERENCE});
    raise(SIGINT);
    assert_false(link_wait(tested, COPROTO_NEVER));
    assert_int_equal(link_interrupted(), SIGINT);
}

int main(int argc, char **argv) {
    program = argv[0];
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    if (argc == 3) {
        signal(SIGPIPE, SIG_IGN);
        socket_address address = endpoint_local((uint16_t)strtoul(argv[2], NULL, 10));
        return strcmp(argv[1], "reference") == 0 ? serve_reference(&address) : serve_badly(&address, argv[1]);
    }
    const struct CMUnitTest tests[] = {
        LINK_TEST(a_talkative_relay_is_drained_into_a_bounded_tail),
        LINK_TEST(stopping_ends_a_relay_wherever_it_has_gone),
        LINK_TEST(stopping_one_relay_spares_another),
        LINK_TEST(only_the_first_commands_service_is_spared_and_only_while_others_run),
        LINK_TEST(a_detached_relay_is_not_spared),
        LINK_TEST(a_relay_does_not_outlive_a_killed_runner),
        LINK_TEST(a_failed_launch_is_explained),
        LINK_TEST(a_crash_shows_as_a_reset_and_an_exit_status),
        LINK_TEST(endless_junk_does_not_hold_a_wait_up),
        LINK_TEST(a_running_relay_is_found_and_missed),
        LINK_TEST(endpoints_are_parsed_strictly),
        LINK_TEST(source_addresses_avoid_the_special_ones),
        LINK_TEST(an_interrupt_ends_a_wait),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
