#include "report/wire_excerpt.h"

#include "report/wire_steps.h"
#include "support/text.h"

#include <stdlib.h>
#include <string.h>

static int widest_name(const transcript *record) {
    size_t widest = 0;
    for (uint32_t i = 0; i < record->names.count; i++) {
        char *name = wire_client_name(record, i);
        widest = strlen(name) > widest ? strlen(name) : widest;
        free(name);
    }
    return (int)widest;
}

wire_excerpt wire_excerpt_of(const transcript *record, const finding *found) {
    wire_steps steps = wire_steps_of(record, found);
    int name_width = widest_name(record);
    wire_excerpt lines = {0};
    for (size_t i = 0; i < steps.count; i++) {
        const wire_step *step = &steps.items[i];
        LIST_ADD(lines,
                 string_printf("%s %8.1f ms  %-*s %s%s%s%s", i + 1 == steps.count ? "=>" : "  ",
                               (double)step->elapsed / (double)COPROTO_MILLISECOND, name_width, step->client,
                               step->kind->words, step_before_bytes(step->kind, step->bytes), step->bytes,
                               step->unended ? " [no LF]" : ""));
    }
    wire_steps_free(&steps);
    return lines;
}

void wire_excerpt_free(wire_excerpt *excerpt) {
    for (size_t i = 0; i < excerpt->count; i++) {
        free(excerpt->items[i]);
    }
    free(excerpt->items);
    *excerpt = (wire_excerpt){0};
}
