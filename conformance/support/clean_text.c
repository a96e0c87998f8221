#include "support/clean_text.h"

#include <string.h>

void text_add_clean(text *out, const char *string) {
    for (const char *line = string != NULL ? string : ""; *line != '\0';) {
        size_t length = strcspn(line, "\n");
        size_t feeds = strspn(line + length, "\n");
        text_add_escaped(out, line, length);
        text_add(out, line + length, feeds);
        line += length + feeds;
    }
}
