/* A relay with clients that record what they get. */
#ifndef TESTS_RELAY_BENCH_H
#define TESTS_RELAY_BENCH_H

#include <coproto/packet.h>
#include <coproto/relay.h>

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define EPOCH 1780000000.0
#define HELLO "{'type':'hello','protocolVersion':2}"
#define KEEP_ALIVE "{'type':'keepAlive'}"
#define WORLD_STATE "{'type':'worldState','gameHour':14.25,'gameDaysPassed':12.5}"
#define TRANSFORM "{'type':'transform','x':1,'y':2,'z':3,'angleZ':0,'cellId':'0000003C'}"

typedef struct {
    uint32_t id;
    bool closed;
    char *inbox;
    size_t length, taken;
} bench_client;

/* Each test starts with the standard limits, at time 0. */
int bench_set_up(void **state);
int bench_tear_down(void **state);
#define BENCH_TEST(name) cmocka_unit_test_setup_teardown(name, bench_set_up, bench_tear_down)

void restart_with(coproto_limits limits);
coproto_time next_deadline(void);
void advance_to(coproto_time now);

void number_from(uint32_t id);
bench_client *open_from(uint32_t address);
/* From an address of its own; its welcome has been taken. */
bench_client *open_pending(void);
/* Its sessionReady has been taken too. */
bench_client *join(void);
void leave(const bench_client *who);

void send_bytes(const bench_client *who, const char *bytes, size_t length);
/* Sends a line, with " for each '. */
__attribute__((format(PRINTF_STYLE, 2, 3))) void say(const bench_client *who, const char *format, ...);
void move_to(const bench_client *who, unsigned cell, unsigned worldspace, double x, double y);

/* Takes the next packet, which must be valid and of that type. It lasts until the next call. */
const coproto_packet *expect(bench_client *who, coproto_type type);
/* As `expect`, for one member, which must be there. */
double expect_member(bench_client *who, coproto_type type, coproto_member member);
/* Its last packet is sessionEnded, and it is closed. */
void expect_dismissal(bench_client *who);
/* Takes all waiting packets, and returns how many there were. */
unsigned take_all(bench_client *who);

#endif
