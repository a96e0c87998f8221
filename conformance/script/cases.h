/* The cases of a scenario, from its `case` and `vectors` lines. */
#ifndef SCRIPT_CASES_H
#define SCRIPT_CASES_H

#include "script/words.h"
#include "support/memory.h"
#include "support/rule_set.h"
#include "support/user_file.h"

enum { CASES_MAX_KEYS = 32 };

typedef struct {
    const char *key, *value;
} case_value;

typedef struct {
    const char *name;
    const char *file;
    unsigned line;
    rule_set rules;
    coproto_rule first_rule;
    LIST(case_value) values;
} script_case;

typedef struct {
    char *path;
    user_file file;
} vector_file;

/* Zeroed, it is empty. Its strings point into the script, and into the vector files that it holds. */
typedef struct {
    LIST(script_case) cases;
    LIST(vector_file) vector_files;
} case_table;

/* Each takes the rest of the line that `script` has just returned. */
bool cases_read_case(case_table *table, const user_file *script, char *rest, text *error);
bool cases_read_vectors(case_table *table, const user_file *script, char *rest, bool built_in, text *error);
void cases_free(case_table *table);

/* Adds the line to `out` with the case's values put in. Stops early once `out` is longer than `limit`. */
void case_substitute(const script_case *values, const char *line, size_t limit, text *out);
/* Checks the name of a scenario or case. */
bool case_check_name(const char *name, const char *file, unsigned line, text *error);

#endif
