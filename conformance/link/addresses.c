#include "link/addresses.h"

#include <stdatomic.h>
#include <uv.h>

enum { FIRST_NETWORK = 0x7F0100, NETWORKS = 254 * 256, HOSTS = 254 };

static atomic_uint next_index;

uint32_t loopback_address_at(uint32_t index) {
    return (FIRST_NETWORK + index / HOSTS % NETWORKS) << 8 | (1 + index % HOSTS);
}

static void choose_start(void) {
    uint32_t start = (uint32_t)uv_hrtime();
    uv_random(NULL, NULL, &start, sizeof start, 0, NULL);
    atomic_store(&next_index, start % (NETWORKS * HOSTS));
}

uint32_t loopback_address_next(void) {
    static uv_once_t once = UV_ONCE_INIT;
    uv_once(&once, choose_start);
    return loopback_address_at(atomic_fetch_add(&next_index, 1));
}
