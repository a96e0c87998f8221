#include "generator/session.h"

#include <stdlib.h>
#include <string.h>

void session_add(session *self, move added) {
    added.text = added.text != NULL ? memory_copy(added.text, strlen(added.text)) : NULL;
    LIST_ADD(self->moves, added);
    self->clients = added.client >= self->clients ? added.client + 1 : self->clients;
}

session session_copy(const session *original) {
    session copy = {.clients = original->clients,
                    .wants_fresh_relay = original->wants_fresh_relay,
                    .is_as_written = original->is_as_written};
    for (size_t i = 0; i < original->moves.count; i++) {
        session_add(&copy, original->moves.items[i]);
    }
    return copy;
}

void session_remove(session *self, size_t first, size_t count) {
    move *removed = self->moves.items + first;
    for (size_t i = 0; i < count; i++) {
        free(removed[i].text);
    }
    self->moves.count -= count;
    memmove(removed, removed + count, (self->moves.count - first) * sizeof *removed);
}

size_t session_block_end(const session *self, size_t start) {
    size_t end = start + 1;
    while (self->moves.items[end].kind != MOVE_END ||
           self->moves.items[end].client != self->moves.items[start].client) {
        end++;
    }
    return end;
}

static bool can_be_made(const move *made, const bool *opened) {
    for (const char *mark = made->text; mark != NULL && (mark = strchr(mark, '@')) != NULL; mark++) {
        if (!opened[strtoul(mark + 1, NULL, 10)]) {
            return false;
        }
    }
    return !move_has_client(made) || opened[made->client];
}

/* Blocks were nested properly before any mark was lost, so the whole ones still are. */
static void prune_blocks(session *self) {
    unsigned *marks = memory_new(self->clients * sizeof *marks);
    for (size_t i = 0; i < self->moves.count; i++) {
        marks[self->moves.items[i].client] += self->moves.items[i].kind >= MOVE_LOOP;
    }
    move *moves = self->moves.items;
    size_t kept = 0;
    for (size_t i = 0; i < self->moves.count; i++) {
        if (moves[i].kind >= MOVE_LOOP && marks[moves[i].client] < 2) {
            continue;
        }
        if (moves[i].kind == MOVE_END && move_opens_block(&moves[kept - 1])) {
            kept--;
        } else {
            moves[kept++] = moves[i];
        }
    }
    self->moves.count = kept;
    free(marks);
}

/* `$i` has a value only in a loop. */
static void prune_rounds(session *self) {
    unsigned *loops = memory_new(self->clients * sizeof *loops);
    unsigned depth = 0;
    for (size_t i = 0; i < self->moves.count;) {
        const move *made = &self->moves.items[i];
        loops[made->client] += (made->kind == MOVE_LOOP);
        depth += (made->kind == MOVE_LOOP) - (made->kind == MOVE_END ? loops[made->client] : 0);
        if (depth == 0 && made->kind != MOVE_BURST && made->text != NULL &&
            strstr(made->text, "$i") != NULL) {
            session_remove(self, i, 1);
        } else {
            i++;
        }
    }
    free(loops);
}

void session_prune(session *self) {
    bool *opened = memory_new(self->clients * sizeof *opened);
    for (size_t i = 0; i < self->moves.count;) {
        const move *made = &self->moves.items[i];
        opened[made->client] |= move_opens_client(made);
        if (can_be_made(made, opened)) {
            i++;
        } else {
            session_remove(self, i, 1);
        }
    }
    free(opened);
    prune_blocks(self);
    prune_rounds(self);
    prune_blocks(self);
}

double session_waiting(const session *self) {
    double *outer_rounds = memory_new(self->clients * sizeof *outer_rounds);
    double rounds = 1;
    double waiting = 0;
    for (size_t i = 0; i < self->moves.count; i++) {
        const move *made = &self->moves.items[i];
        if (move_opens_block(made)) {
            outer_rounds[made->client] = rounds;
            rounds *= made->kind == MOVE_LOOP ? made->count : 1;
            waiting += rounds * made->beat / 1000;
        } else if (made->kind == MOVE_END) {
            rounds = outer_rounds[made->client];
        } else if (made->kind == MOVE_WAIT) {
            waiting += rounds * made->count;
        }
    }
    free(outer_rounds);
    return waiting;
}

static void close_all(session *self) {
    bool *open = memory_new(self->clients * sizeof *open);
    for (size_t i = 0; i < self->moves.count; i++) {
        move *made = &self->moves.items[i];
        made->races &= i + 1 < self->moves.count;
        if (made->kind <= MOVE_RESET) {
            open[made->client] = made->kind <= MOVE_DIAL;
        }
    }
    for (unsigned client = 0; client < self->clients; client++) {
        if (open[client]) {
            session_add(self, (move){.kind = MOVE_CLOSE, .client = client});
        }
    }
    free(open);
}

void session_append(session *self, const session *next) {
    close_all(self);
    unsigned offset = self->clients;
    text renumbered = {0};
    for (size_t i = 0; i < next->moves.count; i++) {
        move made = next->moves.items[i];
        text_clear(&renumbered);
        for (char *at = made.text; at != NULL && *at != '\0';) {
            if (*at == '@') {
                text_printf(&renumbered, "@%lu", strtoul(at + 1, &at, 10) + offset);
            } else {
                text_add(&renumbered, at++, 1);
            }
        }
        made.text = made.text != NULL ? renumbered.bytes : NULL;
        made.client += offset;
        made.address += made.address != 0 ? offset : 0;
        session_add(self, made);
    }
    text_free(&renumbered);
}

void session_free(session *self) {
    for (size_t i = 0; i < self->moves.count; i++) {
        free(self->moves.items[i].text);
    }
    free(self->moves.items);
    *self = (session){0};
}
