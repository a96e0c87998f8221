#include "outbox.h"

#include <stdlib.h>

void outbox_add(outbox *box, coproto_type type, uint32_t sender, const char *line, size_t length) {
    size_t i = 0;
    while (i < box->count && (box->items[i].type != type || box->items[i].sender != sender)) {
        i++;
    }
    if (i == box->count) {
        LIST_ADD(*box, (outbox_queue){.type = type, .sender = sender});
    }
    text_add(&box->items[i].lines, line, length);
}

void outbox_flush(outbox *box, delay_line *to_client, coproto_time now) {
    text all = {0};
    while (box->count > 0) {
        bool must_be_first = box->items[0].type == COPROTO_WELCOME;
        outbox_queue *drawn = &box->items[must_be_first ? 0 : random_below(to_client->random, box->count)];
        text_add(&all, drawn->lines.bytes, drawn->lines.length);
        text_free(&drawn->lines);
        *drawn = box->items[--box->count];
    }
    delay_line_write(to_client, all.bytes, all.length, now);
    text_free(&all);
}

void outbox_free(outbox *box) {
    for (size_t i = 0; i < box->count; i++) {
        text_free(&box->items[i].lines);
    }
    free(box->items);
}
