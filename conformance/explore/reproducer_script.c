#include "explore/reproducer_script.h"

#include "support/output_file.h"
#include "system/files.h"

#include <stdlib.h>

size_t reproducer_script_write(const session *self, coproto_rule rule, const char *source, text *script) {
    const char *id = coproto_rule_id(rule);
    if (source != NULL) {
        text_printf(script, "title  The part of %s that breaks %s\n", source, id);
    } else {
        text_printf(script, "title  A session that `relaycheck explore` found to break %s\n", id);
    }
    text_printf(script, "rules  %s\nfresh\n\n", id);
    return session_write(self, script, NULL);
}

char *reproducer_new_path(const char *folder, coproto_rule rule, const char *ending) {
    char *path = string_printf("%s/%s.%s", folder, coproto_rule_id(rule), ending);
    for (unsigned number = 2; file_exists(path); number++) {
        free(path);
        path = string_printf("%s/%s_%u.%s", folder, coproto_rule_id(rule), number, ending);
    }
    output_file_make_folders(path);
    return path;
}
