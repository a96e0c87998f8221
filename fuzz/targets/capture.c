/* A capture of either format is audited and makes a script that reads, or is refused with its name. */
#include "replay/replay.h"
#include "script/script.h"
#include "targets/target.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    int file = memfd_create("capture", 0);
    REQUIRE(file >= 0 && write(file, data, size) == (ssize_t)size);
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    coproto_limits limits = coproto_limits_standard();
    replay_script made = {0};
    scenario_list scenarios = {0};
    text error = {0};
    if (replay_script_of((audit_request){.path = path, .patience = 1}, false, &made, &error)) {
        /* Only the limits on waiting can refuse it. */
        REQUIRE(script_read_text(path, made.script.bytes, made.script.length, &limits, &scenarios, &error) ||
                strstr(made.script.bytes, "  wait ") != NULL);
    } else {
        REQUIRE(strncmp(text_string(&error), path, strlen(path)) == 0);
    }
    scenario_list_free(&scenarios);
    replay_script_free(&made);
    text_free(&error);
    close(file);
    return 0;
}
