/* A profile gives limits that the runner can work with, or is refused and changes none. */
#include "script/profile.h"
#include "targets/target.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const coproto_limits standard = coproto_limits_standard();
    coproto_limits limits = standard;
    text error = {0};
    if (profile_read_text("in.profile", (const char *)data, size, &limits, &error)) {
        REQUIRE(limits.handshake_timeout > 0 && limits.idle_timeout > 0 && limits.attempt_window > 0);
        REQUIRE(limits.packet_rate > 0 && limits.attempts_per_window > 0);
    } else {
        REQUIRE(strncmp(text_string(&error), "in.profile:", strlen("in.profile:")) == 0);
        REQUIRE(limits.idle_timeout == standard.idle_timeout && limits.packet_rate == standard.packet_rate);
    }
    text_free(&error);
    return 0;
}
