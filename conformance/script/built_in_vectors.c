#include "script/built_in_vectors.h"

#include "script/embedded.h"
#include "script/template.h"

#include <stdlib.h>
#include <string.h>

#define SUFFIX ".vectors"

enum { USUAL_N = 1000, USUAL_TARGET = 2, USUAL_CLIENT = 1000000 };

static bool fixed_value(void *user, span name, double *value, text *cause) {
    (void)user;
    *value = span_is(name, "n") ? USUAL_N : USUAL_TARGET;
    return span_is(name, "n") || span_is(name, "target") ||
           refuse(cause, "a vector can use only $n and $target");
}

static bool visit_row(const char *path, const vector_row *row, vector_visitor *visit, void *user,
                      text *error) {
    coproto_limits limits = coproto_limits_standard();
    text line = {0};
    text cause = {0};
    value_scope scope = {
        .limits = &limits, .lookup = fixed_value, .cause = &cause, .client_number = USUAL_CLIENT};
    bool is_read = template_expand(&scope, row->packet, &line) ||
                   user_file_error(error, path, row->line, "%s", text_string(&cause));
    const char *file = strrchr(path, '/') + 1;
    char *name = string_printf("%.*s/%s", (int)(strlen(file) - strlen(SUFFIX)), file, row->name);
    if (is_read) {
        visit(user, &(written_vector){
                        name, strstr(path, "/relay") != NULL ? COPROTO_FROM_RELAY : COPROTO_FROM_CLIENT,
                        row->fate, row->rule, &line});
    }
    free(name);
    text_free(&line);
    text_free(&cause);
    return is_read;
}

bool built_in_vectors_visit(vector_visitor *visit, void *user, text *error) {
    bool is_read = true;
    for (const embedded_file *each = EMBEDDED_FILES; is_read && each->path != NULL; each++) {
        user_file file = {0};
        vector_list rows = {0};
        is_read = !has_suffix(each->path, SUFFIX) || !embedded_is_in_use(each) ||
                  (user_file_open_text(&file, each->path, each->bytes, each->length, error) &&
                   vectors_read(&file, &rows, error));
        for (size_t i = 0; is_read && i < rows.count; i++) {
            is_read = visit_row(each->path, &rows.items[i], visit, user, error);
        }
        free(rows.items);
        user_file_close(&file);
    }
    return is_read;
}
