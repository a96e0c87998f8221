#include "excerpt/redactor.h"

#include "excerpt/stand_ins.h"
#include "support/hash.h"
#include "support/secrets.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_HELD_BYTES = 32 << 20, LONGEST_LINE = 2 * COPROTO_MAX_LINE };

typedef struct held_event {
    event happened;
    bool awaits_line;
    char bytes[];
} held_event;

typedef struct {
    held_event *in;
    size_t offset, length;
} line_piece;

typedef struct open_line {
    text bytes; /* as they came; the pieces are the last of them */
    LIST(line_piece) pieces;
} open_line;

static size_t index_of(uint32_t connection, bool from_client) {
    return (size_t)connection * 2 + !from_client;
}

/* Rewrites the pieces by what the line has so far. */
static void rewrite(redactor *self, size_t index) {
    open_line *line = self->lines.items[index];
    char *changed = memory_copy(line->bytes.bytes, line->bytes.length);
    secrets_hide(changed, line->bytes.length);
    if (self->hides_all) {
        stand_ins_put(changed, line->bytes.length, index % 2 == 0, &self->strings);
    }
    for (size_t end = line->bytes.length; line->pieces.count > 0;) {
        const line_piece *piece = &line->pieces.items[--line->pieces.count];
        end -= piece->length;
        memcpy(piece->in->bytes + piece->offset, changed + end, piece->length);
        piece->in->awaits_line = false;
    }
    free(changed);
}

static void end_line(redactor *self, size_t index) {
    open_line *line = index < self->lines.count ? self->lines.items[index] : NULL;
    if (line != NULL) {
        rewrite(self, index);
        text_free(&line->bytes);
        free(line->pieces.items);
        free(line);
        self->lines.items[index] = NULL;
    }
}

static void take_bytes(redactor *self, held_event *kept) {
    size_t index = index_of(kept->happened.connection, kept->happened.kind == EVENT_SEND);
    while (self->lines.count <= index) {
        LIST_ADD(self->lines, NULL);
    }
    for (size_t done = 0; done < kept->happened.length;) {
        const char *end = event_packet_end(&kept->happened, kept->bytes + done);
        size_t length = (end != NULL ? (size_t)(end - kept->bytes) : kept->happened.length) - done;
        open_line *line =
            self->lines.items[index] != NULL ? self->lines.items[index] : memory_new(sizeof *line);
        self->lines.items[index] = line;
        text_add(&line->bytes, kept->bytes + done, length);
        LIST_ADD(line->pieces, (line_piece){kept, done, length});
        kept->awaits_line = true;
        if (end != NULL || line->bytes.length > LONGEST_LINE) {
            end_line(self, index);
        }
        done += length + 1;
    }
}

static void release(redactor *self) {
    for (; self->first_held < self->held.count; self->first_held++) {
        held_event *first = self->held.items[self->first_held];
        if (first->awaits_line && self->held_bytes <= MOST_HELD_BYTES) {
            break;
        }
        if (first->awaits_line) {
            rewrite(self, index_of(first->happened.connection, first->happened.kind == EVENT_SEND));
        }
        self->listener(self->user, &first->happened);
        self->held_bytes -= sizeof *first + first->happened.length;
        free(first);
    }
    if (self->first_held > self->held.count / 2) {
        self->held.count -= self->first_held;
        memmove(self->held.items, self->held.items + self->first_held,
                self->held.count * sizeof(held_event *));
        self->first_held = 0;
    }
}

/* From the ranges that are set aside for tests and examples. */
static char *address_for(redactor *self, const event *opening) {
    uint32_t number = number_map_rank(&self->addresses, hash_of(opening->bytes, opening->length));
    if (memchr(opening->bytes, ':', opening->length) != NULL) {
        return string_printf("2001:db8::%x:%x", number >> 16, number & 0xFFFF);
    }
    return string_printf("198.%u.%u.%u", 18 + (number >> 16 & 0x7F), number >> 8 & 0xFF, number & 0xFF);
}

void redactor_take(void *user, const event *happened) {
    redactor *self = user;
    event changed = *happened;
    char *address = NULL;
    if (self->hides_all && happened->kind == EVENT_OPEN && happened->length > 0) {
        changed.bytes = address = address_for(self, happened);
        changed.length = strlen(address);
    }
    held_event *kept = memory_new(sizeof *kept + changed.length);
    if (changed.length > 0) {
        memcpy(kept->bytes, changed.bytes, changed.length);
    }
    free(address);
    kept->happened = changed;
    kept->happened.bytes = kept->bytes;
    LIST_ADD(self->held, kept);
    self->held_bytes += sizeof *kept + changed.length;
    if (event_has_traffic(happened)) {
        take_bytes(self, kept);
    } else if (event_is_gap(happened) || event_is_close(happened)) {
        end_line(self, index_of(happened->connection,
                                happened->kind == EVENT_SEND_GAP || happened->kind == EVENT_CLIENT_CLOSE));
    }
    release(self);
}

void redactor_finish(redactor *self) {
    for (size_t i = 0; i < self->lines.count; i++) {
        end_line(self, i);
    }
    release(self);
    free(self->held.items);
    free(self->lines.items);
    number_map_free(&self->addresses);
    number_map_free(&self->strings);
}
