/* No wait blocks for longer than WAIT_SLICE, so a flag is enough to wake them all. */
#include "link/link.h"

#include <signal.h>
#include <stdatomic.h>

static atomic_int caught;

static void on_signal(int number) {
    atomic_store(&caught, number);
}

static void catch_with(int flags) {
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = flags};
    sigemptyset(&action.sa_mask);
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGHUP, &action, NULL);
}

void link_catch_interrupts(void) {
    catch_with(SA_RESTART);
}

void link_catch_interrupts_in_calls(void) {
    catch_with(0);
}

int link_interrupted(void) {
    return atomic_load(&caught);
}
