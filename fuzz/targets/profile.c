/* A profile gives limits and a hello that the runner can work with, or is refused and changes none. */
#include "script/profile.h"
#include "dialect/dialect.h"
#include "dialect/hello.h"
#include "targets/target.h"

#include <coproto/packet.h>
#include <string.h>

static bool is_owed_an_answer(const text *hello) {
    coproto_packet packet;
    REQUIRE(coproto_validate(hello->bytes, hello->length - 1, COPROTO_FROM_CLIENT, &packet));
    bool is_owed = packet.type == COPROTO_HELLO && packet.members.fate == COPROTO_MUST_ACCEPT;
    coproto_packet_free(&packet);
    return is_owed;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    /* `packets` would read whatever file the input names. */
    if (memmem(data, size, "packets", strlen("packets")) != NULL) {
        return 0;
    }
    const coproto_limits standard = coproto_limits_standard();
    coproto_limits limits = standard;
    text error = {0};
    if (profile_read_text("in.profile", (const char *)data, size, &limits, &error)) {
        REQUIRE(limits.handshake_timeout > 0 && limits.idle_timeout > 0 && limits.attempt_window > 0);
        REQUIRE(limits.packet_rate > 0 && limits.attempts_per_window > 0);
        text hello = {0};
        hello_add_line(&hello, hello_new_client_number());
        REQUIRE(is_owed_an_answer(&hello));
        text_free(&hello);
    } else {
        REQUIRE(strncmp(text_string(&error), "in.profile:", strlen("in.profile:")) == 0);
        REQUIRE(limits.idle_timeout == standard.idle_timeout && limits.packet_rate == standard.packet_rate);
    }
    text_free(&error);
    dialect_forget();
    return 0;
}
