#include "explore/shrink.h"

#include "explore/shrink_line.h"
#include "support/hash.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum {
    FEW_ROUNDS = 2,
    BRIEF_WAIT = 50,
    SPARE_FACTOR = 4,
    MOST_SPARE_ROUNDS = 128,
    MOST_SPARE_WAITING = 2000,
    BULKY_TEXT = 2000
};

typedef struct {
    session *best;
    shrink_test *test;
    void *user;
    LIST(uint64_t) tried;  /* the hashes of their scripts */
    unsigned spare_rounds; /* what a loop gets in a candidate with fewer moves, to make up for them */
    bool progressed, is_over;
} shrinker;

/* Many changes come to the same script. */
static bool note_if_new(shrinker *self, const session *candidate) {
    text script = {0};
    session_write(candidate, &script, NULL);
    uint64_t hash = hash_of(script.bytes, script.length);
    text_free(&script);
    for (size_t i = 0; i < self->tried.count; i++) {
        if (self->tried.items[i] == hash) {
            return false;
        }
    }
    LIST_ADD(self->tried, hash);
    return true;
}

static shrinker shrinker_of(session *best, shrink_test *test, void *user) {
    shrinker self = {.best = best, .test = test, .user = user};
    note_if_new(&self, best);
    return self;
}

/* Takes the candidate over. */
static bool attempt(shrinker *self, session candidate) {
    shrink_answer answer = FAULT_IS_GONE;
    session_prune(&candidate);
    if (!self->is_over && candidate.moves.count > 0 && note_if_new(self, &candidate)) {
        answer = self->test(self->user, &candidate);
    }
    self->is_over |= answer == NO_MORE_TRIES;
    if (answer != FAULT_SHOWS) {
        session_free(&candidate);
        return false;
    }
    session_free(self->best);
    *self->best = candidate;
    note_if_new(self, self->best);
    self->progressed = true;
    return true;
}

/* Any attempt may shorten the session. */
static bool can_try(const shrinker *self, size_t index) {
    return !self->is_over && index < self->best->moves.count;
}

/* Copies the move. */
static bool attempt_move(shrinker *self, size_t index, move changed) {
    session candidate = {.clients = self->best->clients};
    for (size_t i = 0; i < self->best->moves.count; i++) {
        session_add(&candidate, i == index ? changed : self->best->moves.items[i]);
    }
    return attempt(self, candidate);
}

static void remove_block(session *from, size_t start) {
    session_remove(from, start, session_block_end(from, start) + 1 - start);
}

static bool attempt_at_most(shrinker *self, unsigned rounds, unsigned wait) {
    session candidate = session_copy(self->best);
    for (size_t i = candidate.moves.count; i-- > 0;) {
        move *each = &candidate.moves.items[i];
        unsigned most = each->kind == MOVE_LOOP ? rounds : each->kind == MOVE_WAIT ? wait : UINT_MAX;
        each->count = each->count < most ? each->count : most;
        if (each->kind == MOVE_LOOP && rounds == 0) {
            remove_block(&candidate, i);
        }
    }
    return attempt(self, candidate);
}

bool session_hurry(session *best, shrink_test *test, void *user) {
    shrinker self = shrinker_of(best, test, user);
    bool shows = attempt_at_most(&self, FEW_ROUNDS, BRIEF_WAIT) || attempt_at_most(&self, 0, UINT_MAX) ||
                 attempt_at_most(&self, UINT_MAX, BRIEF_WAIT);
    free(self.tried.items);
    return shows;
}

/* Where it takes many rounds, any of them may do: one loop gets those of all, and the others go. */
static session with_one_loop(const session *original, bool keeps_first) {
    session candidate = session_copy(original);
    move *moves = candidate.moves.items;
    unsigned rounds = 0;
    size_t kept = SIZE_MAX;
    for (size_t i = 0; i < candidate.moves.count; i++) {
        if (moves[i].kind == MOVE_LOOP) {
            kept = keeps_first && kept != SIZE_MAX ? kept : i;
            rounds += moves[i].count;
        }
    }
    for (size_t i = candidate.moves.count; i-- > 0;) {
        if (i == kept) {
            moves[i].count = rounds;
        } else if (moves[i].kind == MOVE_LOOP) {
            remove_block(&candidate, i);
        }
    }
    return candidate;
}

static void raise_rounds(session *raised, unsigned least) {
    for (size_t i = 0; i < raised->moves.count; i++) {
        move *each = &raised->moves.items[i];
        each->count = each->kind == MOVE_LOOP && each->count < least ? least : each->count;
    }
}

/* As many as a try that fails can afford. */
static unsigned count_spare_rounds(const session *best) {
    unsigned spare = 0;
    for (size_t i = 0; i < best->moves.count; i++) {
        spare = best->moves.items[i].kind == MOVE_LOOP ? SPARE_FACTOR * best->moves.items[i].count : spare;
    }
    for (spare = spare < MOST_SPARE_ROUNDS ? spare : MOST_SPARE_ROUNDS; spare > 0; spare /= 2) {
        session raised = session_copy(best);
        raise_rounds(&raised, spare);
        double waiting = session_waiting(&raised);
        session_free(&raised);
        if (waiting <= MOST_SPARE_WAITING) {
            break;
        }
    }
    return spare;
}

static size_t count_loops(const session *counted) {
    size_t count = 0;
    for (size_t i = 0; i < counted->moves.count; i++) {
        count += counted->moves.items[i].kind == MOVE_LOOP;
    }
    return count;
}

static bool attempt_one_loop(shrinker *self, bool keeps_first) {
    session candidate = with_one_loop(self->best, keeps_first);
    raise_rounds(&candidate, count_spare_rounds(&candidate));
    return attempt(self, candidate);
}

/* Several short loops that add up to what the fault takes would let no move go, so one loop is better. */
static void shrink_loops(shrinker *self) {
    if (!attempt_at_most(self, 0, UINT_MAX) && count_loops(self->best) > 1 && !attempt_one_loop(self, true)) {
        attempt_one_loop(self, false);
    }
    unsigned spare = count_loops(self->best) == 1 ? count_spare_rounds(self->best) : 0;
    self->spare_rounds = attempt_at_most(self, FEW_ROUNDS, UINT_MAX) ? 0 : spare;
}

typedef bool move_class(const move *made);

/* A client goes with all its moves, and a block with its last. */
static bool is_act(const move *made) {
    return !move_opens_client(made) && made->kind < MOVE_LOOP;
}

static bool is_long_wait(const move *made) {
    return made->kind == MOVE_WAIT && made->count > BRIEF_WAIT;
}

/* A wait that hurrying has left is likely to be needed, and would keep the moves around it. */
static bool is_quick_act(const move *made) {
    return is_act(made) && !is_long_wait(made);
}

static size_t count_in_class(const session *counted, move_class *is_member) {
    size_t count = 0;
    for (size_t i = 0; i < counted->moves.count; i++) {
        count += is_member(&counted->moves.items[i]);
    }
    return count;
}

/* Goes back through the moves of the class, and tries without each run of that many. */
static void remove_runs(shrinker *self, move_class *is_member, size_t length) {
    for (size_t end = count_in_class(self->best, is_member); end > 0 && !self->is_over;) {
        size_t first = end > length ? end - length : 0;
        session candidate = {.clients = self->best->clients};
        size_t rank = 0;
        for (size_t i = 0; i < self->best->moves.count; i++) {
            const move *each = &self->best->moves.items[i];
            rank += is_member(each);
            if (!is_member(each) || rank <= first || rank > end) {
                session_add(&candidate, *each);
            }
        }
        raise_rounds(&candidate, self->spare_rounds);
        attempt(self, candidate);
        size_t left = count_in_class(self->best, is_member);
        end = first < left ? first : left;
    }
}

/* Clients and acts take turns, so that the tries that can gain most come first. */
static void remove_long_runs(shrinker *self) {
    size_t clients = count_in_class(self->best, move_opens_client) / 2;
    size_t acts = count_in_class(self->best, is_quick_act) / 2;
    for (; clients > 0 || acts > 1; clients /= 2, acts /= 2) {
        if (clients > 0) {
            remove_runs(self, move_opens_client, clients);
        }
        size_t half = count_in_class(self->best, is_quick_act) / 2;
        acts = acts < half ? acts : half;
        if (acts > 1) {
            remove_runs(self, is_quick_act, acts);
        }
    }
}

/* Its opening and its first line become one `join`. */
static void attempt_join(shrinker *self, size_t index) {
    session candidate = session_copy(self->best);
    move *moves = candidate.moves.items;
    moves[index].kind = MOVE_JOIN;
    for (size_t i = index + 1; i < candidate.moves.count; i++) {
        if (moves[i].client == moves[index].client && moves[i].kind == MOVE_SEND) {
            session_remove(&candidate, i, 1);
            break;
        }
    }
    attempt(self, candidate);
}

/* The two parts of a cut line become one. */
static void attempt_whole_line(shrinker *self, size_t index) {
    session candidate = session_copy(self->best);
    move *moves = candidate.moves.items;
    size_t rest = index + 1;
    while (rest < candidate.moves.count && moves[rest].client != moves[index].client) {
        rest++;
    }
    if (rest == candidate.moves.count || moves[rest].kind != MOVE_SEND) {
        session_free(&candidate);
        return;
    }
    char *whole = string_printf("%s%s", moves[index].text, moves[rest].text);
    free(moves[rest].text);
    moves[rest].text = whole;
    session_remove(&candidate, index, 1);
    attempt(self, candidate);
}

static void fix_round(move *changed, unsigned round) {
    text fixed = {0};
    const char *rest = changed->text;
    for (const char *mark; (mark = strstr(rest, "$i")) != NULL; rest = mark + strlen("$i")) {
        text_printf(&fixed, "%.*s%u", (int)(mark - rest), rest, round);
    }
    text_add_string(&fixed, rest);
    free(changed->text);
    changed->text = fixed.bytes;
}

/* Its moves are made one by one, and those of a loop as in its last round. */
static bool attempt_without_block(shrinker *self, size_t index) {
    session candidate = session_copy(self->best);
    move *moves = candidate.moves.items;
    for (size_t i = session_block_end(&candidate, index); moves[index].kind == MOVE_LOOP && i > index; i--) {
        if (moves[i].text != NULL && moves[i].kind != MOVE_BURST) {
            fix_round(&moves[i], moves[index].count);
        }
    }
    session_remove(&candidate, index, 1);
    return attempt(self, candidate);
}

/* Makes at most one change, since that may move the others. */
static void simplify_move(shrinker *self, size_t index) {
    move now = self->best->moves.items[index];
    if (move_opens_block(&now) && attempt_without_block(self, index)) {
        return;
    }
    move plainer[] = {now, now, now, now, now, now, now};
    plainer[0].races = false;
    plainer[1].address = 0;
    plainer[2].kind = now.kind == MOVE_RESET ? MOVE_CLOSE : now.kind == MOVE_PAUSE ? MOVE_TOGETHER : now.kind;
    plainer[3].count = now.kind <= MOVE_OPEN ? 0 : now.count;
    plainer[3].fills = false;
    plainer[4].small_buffer = false;
    plainer[5].beat = 0;
    plainer[6].kind = now.kind == MOVE_READ_SOME ? MOVE_RESUME : now.kind;
    for (size_t i = 0; i < COUNT_OF(plainer); i++) {
        if (attempt_move(self, index, plainer[i])) {
            return;
        }
    }
    if (now.kind == MOVE_OPEN || now.kind == MOVE_DIAL) {
        attempt_join(self, index);
    } else if (now.kind == MOVE_SEND_PART) {
        attempt_whole_line(self, index);
    }
}

/* Returns whether anything changed. */
static bool simplify_moves(shrinker *self) {
    self->progressed = false;
    remove_runs(self, move_opens_client, 1);
    remove_runs(self, is_act, 1);
    for (size_t i = 0; can_try(self, i); i++) {
        simplify_move(self, i);
    }
    return self->progressed;
}

static bool is_repeated(const move *made) {
    return made->kind != MOVE_WAIT && made->kind != MOVE_READ_SOME && !made->fills;
}

/* Brings each count to within a quarter of the least that will do. */
static void lower_counts(shrinker *self, move_class *is_member) {
    for (size_t i = 0; can_try(self, i); i++) {
        unsigned too_few = self->best->moves.items[i].kind == MOVE_WAIT ? BRIEF_WAIT : 0;
        while (can_try(self, i) && is_member(&self->best->moves.items[i])) {
            move fewer = self->best->moves.items[i];
            if (fewer.count <= too_few + 1 || fewer.count - too_few <= fewer.count / 4) {
                break;
            }
            fewer.count = too_few + (fewer.count - too_few) / 2;
            too_few = attempt_move(self, i, fewer) ? too_few : fewer.count;
        }
    }
}

/* Most details do not matter, so one try without any of them often saves a try for each. */
static bool attempt_plain_texts(shrinker *self, size_t first, size_t end, size_t longest) {
    session plain = session_copy(self->best);
    bool differs = false;
    for (move *each = plain.moves.items + first; each < plain.moves.items + end; each++) {
        if (each->text != NULL && strlen(each->text) <= longest) {
            char *plainest = line_plainest(each->text);
            differs |= strcmp(plainest, each->text) != 0;
            free(each->text);
            each->text = plainest;
        }
    }
    return attempt(self, plain) || !differs;
}

typedef struct {
    shrinker *of;
    size_t index;
} text_place;

static bool attempt_text(void *user, const char *candidate) {
    const text_place *place = user;
    if (!can_try(place->of, place->index)) {
        return false;
    }
    move changed = place->of->best->moves.items[place->index];
    changed.text = memory_copy(candidate, strlen(candidate));
    bool is_kept = attempt_move(place->of, place->index, changed);
    free(changed.text);
    return is_kept;
}

static bool attempt_all_texts_plain(shrinker *self) {
    if (attempt_plain_texts(self, 0, self->best->moves.count, SIZE_MAX)) {
        return true;
    }
    attempt_plain_texts(self, 0, self->best->moves.count, BULKY_TEXT);
    return false;
}

static void simplify_texts(shrinker *self) {
    bool is_plain = self->is_over || attempt_all_texts_plain(self);
    for (size_t i = 0; !is_plain && can_try(self, i); i++) {
        if (!attempt_plain_texts(self, i, i + 1, SIZE_MAX)) {
            free(line_shrink(self->best->moves.items[i].text, attempt_text, &(text_place){self, i}));
        }
    }
}

static void attempt_plain_connections(shrinker *self) {
    session plain = session_copy(self->best);
    for (size_t i = 0; i < plain.moves.count; i++) {
        move *each = &plain.moves.items[i];
        each->races = false;
        each->address = 0;
        each->kind = each->kind == MOVE_RESET ? MOVE_CLOSE : each->kind;
    }
    attempt(self, plain);
}

/* Counts come late: a fault that takes a certain bulk lets no move go once they are at its edge. */
void session_shrink(session *best, shrink_test *test, void *user) {
    shrinker self = shrinker_of(best, test, user);
    shrink_loops(&self);
    attempt_plain_connections(&self);
    remove_long_runs(&self);
    lower_counts(&self, is_long_wait);
    while (simplify_moves(&self)) {
    }
    self.spare_rounds = 0;
    do {
        simplify_texts(&self);
        lower_counts(&self, is_repeated);
    } while (self.progressed && simplify_moves(&self));
    free(self.tried.items);
}

bool session_widen(session *self) {
    bool has_grown = false;
    for (size_t i = 0; i < self->moves.count; i++) {
        move *each = &self->moves.items[i];
        if (each->kind == MOVE_LOOP || each->kind == MOVE_WAIT) {
            each->count *= 2;
            has_grown = true;
        }
    }
    return has_grown;
}
