/* A script is read into named scenarios, or refused with its file's name and a cause. */
#include "script/script.h"
#include "dialect/dialect.h"
#include "targets/target.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    /* `vectors` would read whatever file the input names. */
    if (memmem(data, size, "vectors", strlen("vectors")) != NULL) {
        return 0;
    }
    coproto_limits limits = coproto_limits_standard();
    limits.max_players = 4;
    scenario_list scenarios = {0};
    text error = {0};
    if (script_read_text("in.session", (const char *)data, size, &limits, &scenarios, &error)) {
        REQUIRE(scenarios.count > 0 && error.length == 0);
        for (size_t i = 0; i < scenarios.count; i++) {
            REQUIRE(strncmp(scenarios.items[i].name, "in", 2) == 0 && scenarios.items[i].waiting >= 0);
        }
    } else {
        REQUIRE(strncmp(text_string(&error), "in.session:", strlen("in.session:")) == 0);
    }
    scenario_list_free(&scenarios);
    text_free(&error);
    dialect_forget();
    return 0;
}
