/* No wait blocks for longer than WAIT_SLICE, so a flag is enough to wake them all. */
#include "link/link.h"
#include "system/program.h"

#include <stdatomic.h>

static atomic_int caught;

static void on_signal(int number) {
    atomic_store(&caught, number);
}

void link_catch_interrupts(void) {
    program_catch_interrupts(on_signal, false);
}

void link_catch_interrupts_in_calls(void) {
    program_catch_interrupts(on_signal, true);
}

int link_interrupted(void) {
    return atomic_load(&caught);
}
