#include "explore/shrink_line.h"

#include "mutator/mutator.h"
#include "support/memory.h"
#include "support/text.h"

#include <stdlib.h>
#include <string.h>

enum { FEW_ENTRIES = 4 };

typedef struct {
    char *best;
    line_test *test;
    void *user;
} line_shrinker;

static bool attempt_splice(line_shrinker *self, size_t from, size_t to, const char *put) {
    char *candidate = string_printf("%.*s%s%s", (int)from, self->best, put, self->best + to);
    if (candidate[0] == '\0' || strcmp(candidate, self->best) == 0 || !self->test(self->user, candidate)) {
        free(candidate);
        return false;
    }
    free(self->best);
    self->best = candidate;
    return true;
}

static size_t element_end(const char *line, size_t start) {
    return (size_t)(mutator_member_end(line + start, line + strlen(line)) - line);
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
static bool simplify_element(line_shrinker *self, size_t start) {
    const char *line = self->best;
    size_t end = element_end(line, start);
    const char *plain = plain_form(line + start);
    if (plain != NULL) {
        if (plain[0] != '\0') {
            attempt_splice(self, start, end, plain);
        }
        return false;
    }
    bool is_last = line[end] != ',';
    return attempt_splice(self, start - (is_last && line[start - 1] == ','), end + !is_last, "");
}

static void simplify_elements(line_shrinker *self) {
    bool quoted = false;
    int forms = 0;
    for (size_t at = 0; at < strlen(self->best); at++) {
        char byte = self->best[at];
        forms += (byte == '(') - (byte == ')');
        quoted ^= byte == '"';
        at += quoted && byte == '\\';
        if (quoted || forms > 0) {
            continue;
        }
        if (byte == '\n' && !attempt_splice(self, at, strlen(self->best), "") &&
            attempt_splice(self, 0, at + 1, "")) {
            return;
        }
        if ((byte == ' ' || byte == '\t') && attempt_splice(self, at, at + 1, "")) {
            at--;
        }
        while (strchr("{[,", byte) != NULL && at + 1 < strlen(self->best) && self->best[at] == byte &&
               simplify_element(self, at + 1)) {
        }
    }
}

/* Halves a list of objects until it is short. Returns false if it has to stay long. */
static bool shorten_list(line_shrinker *self) {
    const char *list = strstr(self->best, "[{");
    if (list == NULL) {
        return true;
    }
    size_t first = (size_t)(list + 1 - self->best);
    LIST(size_t) ends = {0};
    bool is_halved = false;
    do {
        ends.count = 0;
        LIST_ADD(ends, element_end(self->best, first));
        while (self->best[ends.items[ends.count - 1]] == ',') {
            size_t next = element_end(self->best, ends.items[ends.count - 1] + 1);
            LIST_ADD(ends, next);
        }
        size_t middle = ends.items[(ends.count - 1) / 2];
        is_halved =
            ends.count > FEW_ENTRIES && (attempt_splice(self, middle, ends.items[ends.count - 1], "") ||
                                         attempt_splice(self, first, middle + 1, ""));
    } while (is_halved);
    free(ends.items);
    return ends.count <= 2 * FEW_ENTRIES;
}

char *line_shrink(const char *line, line_test *test, void *user) {
    line_shrinker self = {memory_copy(line, strlen(line)), test, user};
    /* Where the bulk matters, each of its hundreds of members would cost a try for nothing. */
    if (shorten_list(&self)) {
        simplify_elements(&self);
    }
    return self.best;
}

static bool take_any(void *user, const char *candidate) {
    (void)user;
    (void)candidate;
    return true;
}

char *line_plainest(const char *line) {
    return line_shrink(line, take_any, NULL);
}
