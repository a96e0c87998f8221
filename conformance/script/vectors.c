#include "script/vectors.h"

#include <string.h>

static const char *const FATES[] = {"accept", "repair", "reject", "open"};

const char *vectors_fate_name(vector_fate fate) {
    return FATES[fate];
}

vector_fate vectors_find_fate(const char *word) {
    vector_fate fate = VECTOR_ACCEPT;
    while (fate < VECTOR_FATE_COUNT && strcmp(word, FATES[fate]) != 0) {
        fate++;
    }
    return fate;
}

bool vectors_read(user_file *file, vector_list *rows, text *error) {
    for (char *rest; (rest = user_file_next(file)) != NULL;) {
        const char *name = line_take_word(&rest);
        const char *fate = line_take_word(&rest);
        const char *rule = line_take_word(&rest);
        if (rule == NULL) {
            return user_file_error(error, file->name, file->line, "a row is NAME FATE RULE TEXT");
        }
        vector_row row = {name, vectors_find_fate(fate), coproto_rule_find(rule), rest, file->line};
        if (row.fate == VECTOR_FATE_COUNT) {
            return user_file_error(error, file->name, file->line,
                                   "unknown fate `%s`; there are accept, repair, reject and open", fate);
        }
        row.rule = coproto_rule_in_force(row.rule);
        if (row.rule == COPROTO_RULE_NONE) {
            return user_file_error(error, file->name, file->line, "unknown rule `%s`", rule);
        }
        LIST_ADD(*rows, row);
    }
    return true;
}
