#include "script/cases.h"

#include "script/embedded.h"
#include "script/vectors.h"
#include "support/extension_names.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_NAME = 100 };

bool case_check_name(const char *name, const char *file, unsigned line, text *error) {
    if (name == NULL) {
        return user_file_error(error, file, line, "a name is missing");
    }
    size_t length = 0;
    while (isalnum((unsigned char)name[length]) || (name[length] != '\0' && strchr("-_.+", name[length]))) {
        length++;
    }
    return (name[length] == '\0' && length <= MAX_NAME) ||
           user_file_error(error, file, line, "`%s` is no name: use up to %d letters, digits and - _ . +",
                           name, MAX_NAME);
}

static const char *find_value(const script_case *values, span key) {
    for (size_t i = 0; i < values->values.count; i++) {
        if (span_is(key, values->values.items[i].key)) {
            return values->values.items[i].value;
        }
    }
    return NULL;
}

/* A quoted value ends at the first quote that ends a word. NULL if there is none. */
static const char *take_value(char **rest) {
    char *value = *rest;
    if (*value != '\'') {
        return line_take_word(rest) != NULL ? value : "";
    }
    for (char *quote = strchr(value + 1, '\''); quote != NULL; quote = strchr(quote + 1, '\'')) {
        if (quote[1] == '\0' || is_blank(quote[1])) {
            *rest = quote;
            line_take_word(rest);
            *quote = '\0';
            return value + 1;
        }
    }
    return NULL;
}

static bool take_pair(script_case *made, char **rest, size_t key_length, text *error) {
    char *key = *rest;
    key[key_length] = '\0';
    *rest += key_length + 1;
    const char *value = take_value(rest);
    if (value == NULL) {
        return user_file_error(error, made->file, made->line, "the value of `%s` has no closing quote", key);
    }
    if (find_value(made, span_of(key)) != NULL) {
        return user_file_error(error, made->file, made->line, "`%s` is given twice", key);
    }
    LIST_ADD(made->values, (case_value){key, value});
    return made->values.count <= CASES_MAX_KEYS ||
           user_file_error(error, made->file, made->line, "a case can have at most %d keys", CASES_MAX_KEYS);
}

static bool take_rule(script_case *made, char **rest, text *error) {
    const char *id = line_take_word(rest);
    coproto_rule rule = coproto_rule_find(id);
    if (rule == COPROTO_RULE_NONE) {
        return user_file_error(error, made->file, made->line, "`%s` is neither a rule nor KEY=VALUE", id);
    }
    text cause = {0};
    bool is_in_force = extension_allows_rule(&rule, &cause) ||
                       user_file_error(error, made->file, made->line, "%s", cause.bytes);
    text_free(&cause);
    if (!is_in_force) {
        return false;
    }
    rule_set_add(&made->rules, rule);
    made->first_rule = made->first_rule == COPROTO_RULE_NONE ? rule : made->first_rule;
    return true;
}

bool cases_read_case(case_table *table, const user_file *script, char *rest, text *error) {
    const char *name = line_take_word(&rest);
    LIST_ADD(table->cases, (script_case){.name = name, .file = script->name, .line = script->line});
    script_case *made = &table->cases.items[table->cases.count - 1];
    bool read = case_check_name(name, made->file, made->line, error);
    while (read && *rest != '\0') {
        size_t key_length = name_at(rest).length;
        read = key_length > 0 && rest[key_length] == '=' ? take_pair(made, &rest, key_length, error)
                                                         : take_rule(made, &rest, error);
    }
    return read;
}

static bool open_embedded(vector_file *opened, text *cause) {
    for (const embedded_file *file = EMBEDDED_FILES; file->path != NULL; file++) {
        if (strcmp(file->path, opened->path) == 0) {
            return user_file_open_text(&opened->file, opened->path, file->bytes, file->length, cause);
        }
    }
    return refuse(cause, "%s is not built in", opened->path);
}

static bool open_vectors(vector_file *opened, const user_file *script, const char *name, bool built_in,
                         text *error) {
    opened->path = built_in ? string_printf("%s", name) : user_file_path_beside(script, name);
    text cause = {0};
    bool is_open =
        built_in ? open_embedded(opened, &cause) : user_file_open(&opened->file, opened->path, &cause);
    if (!is_open) {
        user_file_error(error, script->name, script->line, "%s", text_string(&cause));
    }
    text_free(&cause);
    return is_open;
}

static bool add_rows(case_table *table, user_file *file, unsigned fates, text *error) {
    vector_list rows = {0};
    bool read = vectors_read(file, &rows, error);
    for (size_t i = 0; read && i < rows.count; i++) {
        const vector_row *row = &rows.items[i];
        read = case_check_name(row->name, file->name, row->line, error);
        if ((fates >> row->fate & 1) != 0) {
            script_case made = {
                .name = row->name, .file = file->name, .line = row->line, .first_rule = row->rule};
            rule_set_add(&made.rules, row->rule);
            LIST_ADD(made.values, (case_value){"packet", row->packet});
            LIST_ADD(table->cases, made);
        }
    }
    free(rows.items);
    return read;
}

bool cases_read_vectors(case_table *table, const user_file *script, char *rest, bool built_in, text *error) {
    const char *name = line_take_word(&rest);
    if (*rest == '\0' || !has_suffix(name, ".vectors")) {
        return user_file_error(error, script->name, script->line, "write `vectors FILE.vectors FATE...`");
    }
    unsigned fates = 0;
    for (const char *word; (word = line_take_word(&rest)) != NULL;) {
        if (vectors_find_fate(word) == VECTOR_FATE_COUNT) {
            return user_file_error(error, script->name, script->line,
                                   "unknown fate `%s`; there are accept, repair, reject and open", word);
        }
        fates |= 1U << vectors_find_fate(word);
    }
    LIST_ADD(table->vector_files, (vector_file){0});
    vector_file *opened = &table->vector_files.items[table->vector_files.count - 1];
    size_t before = table->cases.count;
    return open_vectors(opened, script, name, built_in, error) &&
           add_rows(table, &opened->file, fates, error) &&
           (table->cases.count > before ||
            user_file_error(error, script->name, script->line, "no row of %s has such a fate", name));
}

void cases_free(case_table *table) {
    for (size_t i = 0; i < table->cases.count; i++) {
        free(table->cases.items[i].values.items);
    }
    for (size_t i = 0; i < table->vector_files.count; i++) {
        user_file_close(&table->vector_files.items[i].file);
        free(table->vector_files.items[i].path);
    }
    free(table->cases.items);
    free(table->vector_files.items);
    *table = (case_table){0};
}

void case_substitute(const script_case *values, const char *line, size_t limit, text *out) {
    const char *dollar = NULL;
    while (out->length <= limit && (dollar = strchr(line, '$')) != NULL) {
        span key;
        const char *end = variable_at(dollar, &key);
        const char *value = end != NULL ? find_value(values, key) : NULL;
        if (value != NULL) {
            text_add(out, line, (size_t)(dollar - line));
            text_add_string(out, value);
        } else {
            end = dollar + (dollar[1] == '$' ? 2 : 1);
            text_add(out, line, (size_t)(end - line));
        }
        line = end;
    }
    text_add_string(out, line);
}
