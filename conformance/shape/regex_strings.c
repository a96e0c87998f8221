/* Runs a pattern's steps, to test a string or to make one. */
#include "shape/code_points.h"
#include "shape/regex.h"

#include <stdlib.h>

static bool takes(const regex *pattern, const regex_step *step, uint32_t code) {
    bool is_listed = false;
    for (size_t i = step->first_range; i < step->first_range + step->range_count; i++) {
        is_listed |= code >= pattern->ranges.items[i].least && code <= pattern->ranges.items[i].most;
    }
    return is_listed != step->is_negated;
}

static size_t far_step(const regex *pattern, size_t index) {
    return index + (size_t)pattern->steps.items[index].distance;
}

/* All ways through the steps are followed at once, so the time is in proportion to the string. */
typedef struct {
    const regex *pattern;
    size_t position;    /* from 1 */
    size_t *reached_at; /* by step, and for the match after them: the last position */
    size_t *waiting;    /* the steps that want a character there */
    size_t waiting_count;
    bool is_at_end;
} search;

static void reach(search *self, size_t index) {
    if (self->reached_at[index] == self->position) {
        return;
    }
    self->reached_at[index] = self->position;
    if (index == self->pattern->steps.count) {
        return;
    }
    regex_operation operation = self->pattern->steps.items[index].operation;
    bool forks = operation == REGEX_EITHER || operation == REGEX_REPEAT;
    if (operation == REGEX_TAKE) {
        self->waiting[self->waiting_count++] = index;
    }
    if (forks || operation == REGEX_JUMP) {
        reach(self, far_step(self->pattern, index));
    }
    if (forks || (operation == REGEX_AT_START && self->position == 1) ||
        (operation == REGEX_AT_END && self->is_at_end)) {
        reach(self, index + 1);
    }
}

bool regex_matches(const regex *pattern, const char *string) {
    size_t count = pattern->steps.count;
    size_t *room = memory_new(3 * (count + 1) * sizeof *room);
    search self = {pattern, 1, room, room + count + 1, 0, *string == '\0'};
    size_t *waited = room + 2 * (count + 1);
    for (reach(&self, 0); self.reached_at[count] == 0 && !self.is_at_end; reach(&self, 0)) {
        uint32_t code = code_point_take(&string);
        search before = self;
        self = (search){pattern, before.position + 1, room, waited, 0, *string == '\0'};
        waited = before.waiting;
        for (size_t i = 0; i < before.waiting_count; i++) {
            if (takes(pattern, &pattern->steps.items[waited[i]], code)) {
                reach(&self, waited[i] + 1);
            }
        }
    }
    bool matches = self.reached_at[count] != 0;
    free(room);
    return matches;
}

static uint32_t any_letter(random_source *source) {
    return 'a' + (uint32_t)random_below(source, 26);
}

static uint32_t character_for(const regex *pattern, const regex_step *step, uint32_t favourite,
                              random_source *source) {
    enum { TRIES = 200 };
    uint32_t code = favourite != 0 ? favourite : any_letter(source);
    for (int i = 0; i < TRIES && !takes(pattern, step, code); i++) {
        code = ' ' + (uint32_t)random_below(source, '~' - ' ' + 1);
    }
    if (!takes(pattern, step, code) && step->range_count > 0) {
        code = pattern->ranges.items[step->first_range + random_below(source, step->range_count)].most;
    }
    bool can_be_sent = code > 0 && (code < 0xD800 || code > 0xDFFF) && code < 0x100000;
    return can_be_sent ? code : 0x4E00;
}

/* Repeats what it can until it has `aim` characters. Returns how many it added. */
static size_t walk(const regex *pattern, size_t aim, uint32_t favourite, random_source *source, text *out) {
    size_t added = 0;
    size_t idle = 0; /* steps since the last character; a repetition of nothing would never end */
    for (size_t index = 0; index < pattern->steps.count; idle++) {
        const regex_step *step = &pattern->steps.items[index];
        if (step->operation == REGEX_TAKE) {
            code_point_add(out, character_for(pattern, step, favourite, source));
            added++;
            idle = 0;
        }
        bool leaves = step->operation == REGEX_REPEAT && (added >= aim || idle > 4 * pattern->steps.count);
        bool goes_far = leaves || step->operation == REGEX_JUMP ||
                        (step->operation == REGEX_EITHER && random_one_in(source, 2));
        index = goes_far ? far_step(pattern, index) : index + 1;
    }
    return added;
}

void regex_add_example(const regex *pattern, size_t length, uint32_t favourite, random_source *source,
                       text *out) {
    /* A first walk shows how many characters follow the last repetition. */
    text trial = {0};
    random_source same = *source;
    size_t reached = walk(pattern, length, favourite, &same, &trial);
    text_free(&trial);
    size_t aim = reached <= length ? length : 2 * length > reached ? 2 * length - reached : 0;
    size_t count = pattern->steps.count;
    bool is_open_ended = count == 0 || pattern->steps.items[count - 1].operation != REGEX_AT_END;
    for (size_t added = walk(pattern, aim, favourite, source, out); is_open_ended && added < length;
         added++) {
        code_point_add(out, favourite != 0 ? favourite : any_letter(source));
    }
}
