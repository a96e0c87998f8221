#include "driver/inbox.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_LINES = 8192, MAX_BYTES = 8 << 20 };

static void forget(inbox *box, size_t first, size_t count) {
    arrival *items = box->lines.items;
    for (size_t i = first; i < first + count; i++) {
        box->bytes -= items[i].length;
        free(items[i].line);
    }
    box->lines.count -= count;
    memmove(items + first, items + first + count, (box->lines.count - first) * sizeof *items);
}

arrival *inbox_add(inbox *box, const char *line, size_t length, uint64_t serial) {
    if (box->lines.count == MAX_LINES || box->bytes > MAX_BYTES) {
        forget(box, 0, box->lines.count / 2);
    }
    LIST_ADD(box->lines, (arrival){.line = memory_copy(line, length), .length = length, .serial = serial});
    box->bytes += length;
    return &box->lines.items[box->lines.count - 1];
}

void inbox_remove(inbox *box, const arrival *taken) {
    forget(box, (size_t)(taken - box->lines.items), 1);
}

size_t inbox_first_from(const inbox *box, uint64_t serial) {
    size_t index = box->lines.count;
    while (index > 0 && box->lines.items[index - 1].serial >= serial) {
        index--;
    }
    return index;
}

void inbox_free(inbox *box) {
    for (size_t i = 0; i < box->lines.count; i++) {
        free(box->lines.items[i].line);
    }
    free(box->lines.items);
}

/* Spares most lines of other types a parse. An escape could spell the type in another way. */
static bool may_be_of_type(const arrival *received, coproto_type type) {
    if (received->is_typed) {
        return received->type == type;
    }
    return type == COPROTO_UNKNOWN_TYPE || strchr(received->line, '\\') != NULL ||
           strstr(received->line, coproto_type_name(type)) != NULL;
}

bool arrival_parse(arrival *received, coproto_type type, coproto_packet *packet) {
    bool any_type = type == COPROTO_NO_PACKET;
    if (!any_type && !may_be_of_type(received, type)) {
        return false;
    }
    memory_require(coproto_validate(received->line, received->length, COPROTO_FROM_RELAY, packet));
    received->is_typed = true;
    received->type = packet->type;
    if (packet->json != NULL && (any_type || packet->type == type)) {
        return true;
    }
    coproto_packet_free(packet);
    return false;
}
