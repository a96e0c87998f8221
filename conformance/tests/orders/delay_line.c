#include "delay_line.h"

#include <stdlib.h>

enum { MOST_CUTS = 2 };

delay_line delay_line_new(const relay_habits *habits, random_source *random) {
    delay_line line = {
        .habits = habits, .random = random, .shortest = habits->shortest, .longest = habits->longest};
    size_t pace = random_below(random, 4);
    if (pace == 0) {
        line.longest = line.shortest;
    } else if (pace == 1) {
        line.shortest = line.longest;
    }
    return line;
}

static void add(delay_line *line, segment added, coproto_time now) {
    size_t jitter = random_below(line->random, (size_t)(line->longest - line->shortest) + 1);
    added.due = now + line->shortest + (coproto_time)jitter;
    LIST_ADD(line->segments, added);
}

void delay_line_open(delay_line *line, coproto_time now) {
    add(line, (segment){.kind = SEGMENT_OPEN}, now);
}

void delay_line_write(delay_line *line, const char *bytes, size_t length, coproto_time now) {
    size_t cuts = line->habits->cuts_writes ? random_below(line->random, MOST_CUTS + 1) : 0;
    for (size_t pieces = cuts + 1; length > 0; pieces--) {
        size_t piece = pieces > 1 ? 1 + random_below(line->random, length) : length;
        add(line, (segment){.kind = SEGMENT_BYTES, .bytes = memory_copy(bytes, piece), .length = piece}, now);
        bytes += piece;
        length -= piece;
    }
}

void delay_line_close(delay_line *line, bool reset, coproto_time now) {
    while (reset && line->habits->resets_overtake && line->segments.count > line->taken &&
           line->segments.items[line->segments.count - 1].kind == SEGMENT_BYTES) {
        free(line->segments.items[--line->segments.count].bytes);
    }
    add(line, (segment){.kind = SEGMENT_CLOSE}, now);
}

coproto_time delay_line_due(const delay_line *line) {
    return line->taken < line->segments.count ? line->segments.items[line->taken].due : COPROTO_NEVER;
}

segment delay_line_take(delay_line *line) {
    return line->segments.items[line->taken++];
}

void delay_line_free(delay_line *line) {
    while (line->taken < line->segments.count) {
        free(delay_line_take(line).bytes);
    }
    free(line->segments.items);
}
