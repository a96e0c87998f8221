#include "report/shared/wire_excerpt.h"

#include "support/text.h"

#include <stdlib.h>
#include <string.h>

static int widest_name(const wire_steps *steps) {
    size_t widest = 0;
    for (size_t i = 0; i < steps->count; i++) {
        size_t width = strlen(steps->items[i].client);
        widest = width > widest ? width : widest;
    }
    return (int)widest;
}

wire_excerpt wire_excerpt_of(const wire_steps *steps) {
    int name_width = widest_name(steps);
    wire_excerpt lines = {0};
    for (size_t i = 0; i < steps->count; i++) {
        const wire_step *step = &steps->items[i];
        LIST_ADD(lines,
                 string_printf("%s %8.1f ms  %-*s %s%s%s%s", i + 1 == steps->count ? "=>" : "  ",
                               (double)step->elapsed / (double)COPROTO_MILLISECOND, name_width, step->client,
                               step->kind->words, step_before_bytes(step->kind, step->bytes), step->bytes,
                               step->unended ? " [no LF]" : ""));
    }
    return lines;
}

void wire_excerpt_free(wire_excerpt *excerpt) {
    for (size_t i = 0; i < excerpt->count; i++) {
        free(excerpt->items[i]);
    }
    free(excerpt->items);
    *excerpt = (wire_excerpt){0};
}
