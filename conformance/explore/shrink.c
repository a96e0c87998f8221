#include "explore/shrink.h"

#include "mutator/mutator.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    session *best;
    shrink_test *test;
    void *user;
    bool progressed;
} shrinker;

/* Takes the candidate over. */
static bool attempt(shrinker *self, session candidate) {
    session_prune(&candidate);
    if (candidate.moves.count == 0 || !self->test(self->user, &candidate)) {
        session_free(&candidate);
        return false;
    }
    session_free(self->best);
    *self->best = candidate;
    self->progressed = true;
    return true;
}

/* Copies the move. */
static bool attempt_move(shrinker *self, size_t index, move changed) {
    session candidate = {.clients = self->best->clients};
    for (size_t i = 0; i < self->best->moves.count; i++) {
        session_add(&candidate, i == index ? changed : self->best->moves.items[i]);
    }
    return attempt(self, candidate);
}

static void remove_runs(shrinker *self, size_t length) {
    for (size_t end = self->best->moves.count; end > 0;) {
        size_t first = end > length ? end - length : 0;
        session candidate = session_copy(self->best);
        session_remove(&candidate, first, end - first);
        attempt(self, candidate);
        end = first < self->best->moves.count ? first : self->best->moves.count;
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

/* Makes at most one change, since that may move the others. */
static void simplify_move(shrinker *self, size_t index) {
    move now = self->best->moves.items[index];
    move plainer[] = {now, now, now, now, now, now};
    plainer[0].races = false;
    plainer[1].address = 0;
    plainer[2].kind = now.kind == MOVE_RESET ? MOVE_CLOSE : now.kind;
    plainer[3].count = now.kind <= MOVE_OPEN ? 0 : now.count;
    plainer[3].fills = false;
    plainer[4].count = now.fills || now.count < 2 ? now.count : now.count / 2;
    plainer[5].count = now.fills || now.count < 4 ? now.count : now.count * 3 / 4;
    for (size_t i = 0; i < COUNT_OF(plainer); i++) {
        const move *other = &plainer[i];
        bool differs = other->races != now.races || other->address != now.address ||
                       other->kind != now.kind || other->count != now.count || other->fills != now.fills;
        if (differs && attempt_move(self, index, *other)) {
            return;
        }
    }
    if (now.kind == MOVE_OPEN || now.kind == MOVE_DIAL) {
        attempt_join(self, index);
    } else if (now.kind == MOVE_SEND_PART) {
        attempt_whole_line(self, index);
    }
}

static bool attempt_splice(shrinker *self, size_t index, size_t from, size_t to, const char *put) {
    move changed = self->best->moves.items[index];
    if (strlen(put) == to - from && memcmp(changed.text + from, put, to - from) == 0) {
        return false;
    }
    changed.text = string_printf("%.*s%s%s", (int)from, changed.text, put, changed.text + to);
    bool kept = changed.text[0] != '\0' && attempt_move(self, index, changed);
    free(changed.text);
    return kept;
}

/* What a required member becomes: NULL if it is none, and "" if it stays as it is. */
static const char *plain_form(const char *member) {
    static const char *const PLAIN[] = {"\"x\":0",
                                        "\"y\":0",
                                        "\"z\":$n",
                                        "\"angleZ\":0",
                                        "\"cellId\":\"0000003C\"",
                                        "\"gameHour\":12",
                                        "\"gameDaysPassed\":$n",
                                        "\"damage\":10",
                                        "\"sequence\":1",
                                        "\"protocolVersion\":2",
                                        "\"sourceFormId\":",
                                        "\"type\":",
                                        "\"npcs\":",
                                        "\"targetPlayerId\":"};
    for (size_t i = 0; i < COUNT_OF(PLAIN); i++) {
        size_t name_length = strcspn(PLAIN[i], ":") + 1;
        if (strncmp(member + strspn(member, " \t"), PLAIN[i], name_length) == 0) {
            return PLAIN[i][name_length] != '\0' ? PLAIN[i] : "";
        }
    }
    return NULL;
}

/* A member or list element starts at `start`. Returns whether it is gone. */
static bool simplify_element(shrinker *self, size_t index, size_t start) {
    const char *line = self->best->moves.items[index].text;
    size_t end = (size_t)(mutator_member_end(line + start, line + strlen(line)) - line);
    const char *plain = plain_form(line + start);
    if (plain != NULL) {
        if (plain[0] != '\0') {
            attempt_splice(self, index, start, end, plain);
        }
        return false;
    }
    bool is_last = line[end] != ',';
    return attempt_splice(self, index, start - (is_last && line[start - 1] == ','), end + !is_last, "");
}

static const char *text_at(const shrinker *self, size_t index) {
    const char *line = index < self->best->moves.count ? self->best->moves.items[index].text : NULL;
    return line != NULL ? line : "";
}

static void simplify_text(shrinker *self, size_t index) {
    bool quoted = false;
    int forms = 0;
    for (size_t at = 0; at < strlen(text_at(self, index)); at++) {
        const char *line = text_at(self, index);
        char byte = line[at];
        forms += (byte == '(') - (byte == ')');
        quoted ^= byte == '"';
        at += quoted && byte == '\\';
        if (quoted || forms > 0) {
            continue;
        }
        if (byte == '\n' && !attempt_splice(self, index, at, strlen(line), "") &&
            attempt_splice(self, index, 0, at + 1, "")) {
            return;
        }
        if ((byte == ' ' || byte == '\t') && attempt_splice(self, index, at, at + 1, "")) {
            at--;
        }
        while (strchr("{[,", byte) != NULL && at + 1 < strlen(text_at(self, index)) &&
               text_at(self, index)[at] == byte && simplify_element(self, index, at + 1)) {
        }
    }
}

static bool accept_any(void *user, session *candidate) {
    (void)user;
    (void)candidate;
    return true;
}

/* Most details do not matter, so one try without any of them often saves a try for each. */
static bool attempt_all_plain(shrinker *self, size_t first, size_t end) {
    session plain = session_copy(self->best);
    shrinker unchecked = {.best = &plain, .test = accept_any};
    for (size_t i = first; i < end; i++) {
        simplify_text(&unchecked, i);
    }
    if (unchecked.progressed) {
        return attempt(self, plain);
    }
    session_free(&plain);
    return true;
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

/* Returns whether anything changed. */
static bool simplify_moves(shrinker *self) {
    self->progressed = false;
    remove_runs(self, 1);
    for (size_t i = 0; i < self->best->moves.count; i++) {
        simplify_move(self, i);
    }
    return self->progressed;
}

void session_shrink(session *best, shrink_test *test, void *user) {
    shrinker self = {.best = best, .test = test, .user = user};
    attempt_plain_connections(&self);
    for (size_t length = best->moves.count / 2; length > 1; length /= 2) {
        remove_runs(&self, length);
    }
    while (simplify_moves(&self)) {
    }
    do {
        bool is_plain = attempt_all_plain(&self, 0, best->moves.count);
        for (size_t i = 0; !is_plain && i < best->moves.count; i++) {
            if (!attempt_all_plain(&self, i, i + 1)) {
                simplify_text(&self, i);
            }
        }
    } while (self.progressed && simplify_moves(&self));
}
