/* Records what a link reports, and waits for it. */
#ifndef TESTS_LINK_LISTENER_H
#define TESTS_LINK_LISTENER_H

#include "link/link.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define HELLO "{\"type\":\"hello\",\"protocolVersion\":2}\n"

typedef struct {
    char source[64];
    text received;
    bool closed, reset;
    coproto_time closed_at;
} heard_connection;

extern relay_link *tested;
extern heard_connection heard[16];

/* Starts `tested`, with the standard limits unless the target has some. */
void start_link(target relay);
/* Stops it, if it runs. */
int stop_link(void **state);
#define LINK_TEST(name) cmocka_unit_test_teardown(name, stop_link)
/* The start must fail, with both texts in its error. */
void expect_no_start(target relay, const char *first, const char *second);

void send_text(uint32_t connection, const char *line);
/* These give up only after a time that no working link needs. */
void await_text(uint32_t connection, const char *wanted);
void await_close(uint32_t connection);
/* Opens a connection from a new address, and activates it. */
uint32_t join(void);

#endif
