#include "explore/played_part.h"

#include <stdlib.h>

static uint64_t furthest_line(const transcript *record) {
    uint64_t furthest = 0;
    for (size_t i = 0; i < record->events.count; i++) {
        furthest = record->events.items[i].place > furthest ? record->events.items[i].place : furthest;
    }
    return furthest;
}

/* No step acts less often than once a round. 0 if none of those lines acted. */
static unsigned most_acts(const transcript *record, uint64_t first_line, uint64_t last_line) {
    unsigned *acts = memory_new((last_line - first_line + 1) * sizeof *acts);
    unsigned most = 0;
    for (size_t i = 0; i < record->events.count; i++) {
        const event *each = &record->events.items[i];
        bool is_act = each->kind == EVENT_OPEN || each->kind == EVENT_SEND;
        if (is_act && each->place >= first_line && each->place <= last_line &&
            ++acts[each->place - first_line] > most) {
            most++;
        }
    }
    free(acts);
    return most;
}

bool session_keep_played(session *self, const transcript *record, unsigned header_lines) {
    unsigned *last_lines = memory_new(self->moves.count * sizeof *last_lines);
    text script = {0};
    session_write(self, &script, last_lines);
    text_free(&script);
    for (size_t i = 0; i < self->moves.count; i++) {
        last_lines[i] += header_lines;
    }
    uint64_t reached = furthest_line(record);
    size_t played = 1;
    while (played < self->moves.count &&
           (last_lines[played - 1] < reached || last_lines[played] == reached)) {
        played++;
    }
    /* A block stays whole: its last moves may have left no event. */
    for (size_t i = 0; i < played; i++) {
        move *each = &self->moves.items[i];
        size_t end = move_opens_block(each) ? session_block_end(self, i) : i;
        if (each->kind == MOVE_LOOP && end + 1 >= played) {
            unsigned rounds = most_acts(record, last_lines[i], last_lines[end]);
            each->count = rounds > 0 && rounds < each->count ? rounds : each->count;
        }
        played = end < played ? played : end + 1;
    }
    free(last_lines);
    size_t unplayed = self->moves.count - played;
    session_remove(self, played, unplayed);
    return unplayed > 0;
}
