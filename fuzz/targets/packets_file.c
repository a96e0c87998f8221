/* A packets file gives types whose scenarios can be read, or is refused with its name and a cause. */
#include "dialect/packets_file.h"
#include "dialect/dialect.h"
#include "suite/own_types.h"
#include "targets/target.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    coproto_limits limits = coproto_limits_standard();
    limits.max_players = 4;
    scenario_list scenarios = {0};
    user_file file;
    text error = {0};
    if (user_file_open_text(&file, "in.json", (const char *)data, size, &error) &&
        packets_file_declare(&file, &error)) {
        REQUIRE(own_types_read(&limits, &scenarios, &error));
    } else {
        REQUIRE(strncmp(text_string(&error), "in.json:", strlen("in.json:")) == 0);
    }
    user_file_close(&file);
    scenario_list_free(&scenarios);
    text_free(&error);
    dialect_forget();
    return 0;
}
