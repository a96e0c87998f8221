/* Which connection a name stands for, and the values of variables. */
#include "dialect/hello.h"
#include "driver/play.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

script_client *play_add_client(play *self, size_t slot) {
    script_client *made = memory_new(sizeof *made);
    made->connection = (uint32_t)self->clients.count;
    made->number = hello_new_client_number();
    char *name = names_of_slot(&self->body->names, slot);
    if (self->slots[slot] != NULL) {
        /* A later round of a `repeat` opens it again. */
        char *numbered = string_printf("%s#%zu", name, self->mode.round);
        free(name);
        name = numbered;
    }
    transcript_set_name(&self->outcome->record, made->connection, name);
    free(name);
    made->name = transcript_name(&self->outcome->record, made->connection);
    LIST_ADD(self->clients, made);
    self->slots[slot] = made;
    return made;
}

void play_free_client(script_client *freed) {
    coproto_framer_free(&freed->framer);
    inbox_free(&freed->received);
    free(freed->pacer.writes.items);
    text_free(&freed->unfinished);
    text_free(&freed->unsent);
    text_free(&freed->filter.line);
    for (size_t i = 0; i < COPROTO_MAX_EXTENSIONS; i++) {
        free(freed->of_extension[i]);
    }
    free(freed);
}

bool clients_have_ended(const client_list *who) {
    size_t closed = 0;
    while (closed < who->count && who->items[closed]->ended) {
        closed++;
    }
    return who->count > 0 && closed == who->count;
}

static script_client *pick_by_id(const play *self, bool lowest) {
    script_client *best = NULL;
    for (size_t i = 0; i < self->clients.count; i++) {
        script_client *candidate = self->clients.items[i];
        if (candidate->ready && !candidate->left && !candidate->ended &&
            (best == NULL || (candidate->id < best->id) == lowest)) {
            best = candidate;
        }
    }
    return best;
}

static script_client *pick_client(play *self, client_pick pick, size_t slot, text *cause) {
    script_client *found = NULL;
    const char *why_not = "no client is active";
    if (pick == PICK_SLOTS) {
        found = self->slots[slot];
        why_not = "the step that names a client was never played";
    } else if (pick == PICK_HOST) {
        int64_t host = judge_host(self->judge);
        found = host >= 0 ? self->clients.items[host] : NULL;
        why_not = "it is not certain who is host";
    } else {
        found = pick_by_id(self, pick == PICK_LOWEST);
    }
    if (found == NULL) {
        text_add_string(cause, why_not);
    }
    return found;
}

bool play_find_clients(play *self, const range_list *ranges, client_list *found) {
    for (size_t i = 0; i < ranges->count; i++) {
        const client_range *range = &ranges->items[i];
        for (size_t slot = range->first; slot < range->first + range->count; slot++) {
            script_client *one = pick_client(self, range->pick, slot, &self->cause);
            if (one == NULL) {
                return play_skip_for_cause(self);
            }
            LIST_ADD(*found, one);
        }
    }
    return true;
}

static bool unique_value(play *self, double *value, text *cause) {
    if (self->may_draw_unique) {
        self->may_draw_unique = false;
        self->unique++;
    }
    *value = self->unique;
    return self->unique <= PLAY_LAST_UNIQUE ||
           refuse(cause, "it needs more unique numbers ($n) than there are");
}

bool play_lookup(void *user, span name, double *value, text *cause) {
    play *self = user;
    if (span_is(name, "n")) {
        return unique_value(self, value, cause);
    }
    if (span_is(name, "i")) {
        *value = (double)self->mode.round;
        return true;
    }
    size_t kept = steps_find_number(self->body, name);
    if (kept != SIZE_MAX) {
        *value = kept < self->numbers.count ? self->numbers.items[kept] : NAN;
        return !isnan(*value) ||
               refuse(cause, "the step that keeps `%.*s` was never played", SPAN_ARGUMENTS(name));
    }
    client_range range = {.pick = names_pick(name)};
    if (range.pick == PICK_SLOTS) {
        names_find(&self->body->names, name, &range);
    }
    script_client *named = pick_client(self, range.pick, range.first, cause);
    if (named == NULL) {
        return false;
    }
    named->named_in = self->outcome->steps;
    *value = named->id;
    return named->welcomed || refuse(cause, "`%s` has had no welcome, so its id is not known", named->name);
}

static int by_id(const void *left, const void *right) {
    double one = (*(script_client *const *)left)->id;
    double other = (*(script_client *const *)right)->id;
    return (one > other) - (one < other);
}

static bool sort_by_id(play *self, client_list *who) {
    for (size_t i = 0; i < who->count; i++) {
        if (!who->items[i]->welcomed) {
            return play_skip(self, "`%s` has had no welcome, so its id is not known", who->items[i]->name);
        }
    }
    if (who->count > 1) {
        qsort(who->items, who->count, sizeof(script_client *), by_id);
    }
    return true;
}

static void give_names(play *self, script_client *const *clients) {
    const range_list *named = &self->current->named;
    for (size_t i = 0; i < named->count; i++) {
        for (size_t member = 0; member < named->items[i].count; member++) {
            self->slots[named->items[i].first + member] = *clients++;
        }
    }
}

bool play_sort(play *self, client_list *who) {
    if (!sort_by_id(self, who)) {
        return false;
    }
    give_names(self, who->items);
    return true;
}

static bool falls_as_text(const script_client *low, const script_client *high) {
    char digits[2][32];
    snprintf(digits[0], sizeof digits[0], "%.17g", low->id);
    snprintf(digits[1], sizeof digits[1], "%.17g", high->id);
    return strcmp(digits[0], digits[1]) > 0;
}

/* If any two ids sort the other way as text, two neighbours do. */
bool play_straddle(play *self, client_list *who) {
    if (!sort_by_id(self, who)) {
        return false;
    }
    for (size_t i = 0; i + 1 < who->count; i++) {
        if (falls_as_text(who->items[i], who->items[i + 1])) {
            give_names(self, &who->items[i]);
            return true;
        }
    }
    return play_skip(self, "the relay gave no two ids that sort the other way as text, as 9 and 10 do");
}
