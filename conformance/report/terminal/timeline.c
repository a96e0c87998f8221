#include "report/terminal/timeline.h"

#include "report/shared/wire_excerpt.h"

enum { NAME_WIDTH = 15 };

void timeline_print(void *printer, const wire_line *line) {
    const timeline_printer *self = printer;
    uint32_t connection = line->whole.connection;
    if (line->whole.time < self->from) {
        return;
    }
    uint32_t id = connection < self->id_count ? self->ids[connection] : 0;
    wire_step step =
        wire_step_of(line, string_printf(id != 0 ? "#%u (player %u)" : "#%u", connection, id), SIZE_MAX);
    text shown = {0};
    text_add_step(&shown, &step, NAME_WIDTH);
    fprintf(self->out, "%s\n", shown.bytes);
    text_free(&shown);
    wire_step_free(&step);
}
