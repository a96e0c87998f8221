/* Values that several parts of the page write. */
#include "report/html/parts.h"

#include <stdlib.h>
#include <string.h>

void html_fact(FILE *out, const char *term, const char *value) {
    if (*value != '\0') {
        markup(out, "<dt>%s</dt><dd><code>%s</code></dd>\n", term, value);
    }
}

void html_lines(FILE *out, const cJSON *lines) {
    markup(out, "<pre>");
    const cJSON *line = NULL;
    cJSON_ArrayForEach(line, lines) {
        markup(out, "%s\n", string_of(line));
    }
    markup(out, "</pre>\n");
}

void html_rule_text(FILE *out, const char *markdown) {
    char *copy = string_printf("%s", markdown);
    char *rest = copy;
    for (char *open, *close; (open = strchr(rest, '`')) != NULL && (close = strchr(open + 1, '`')) != NULL;
         rest = close + 1) {
        *open = *close = '\0';
        markup(out, "%s<code>%s</code>", rest, open + 1);
    }
    markup(out, "%s", rest);
    free(copy);
}
