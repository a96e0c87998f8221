#include "support/secrets.h"

#include "support/memory.h"

#include <coproto/descriptor.h>
#include <stdlib.h>
#include <string.h>

enum { SHORTEST_DISTINCT = 4, LONGEST_NUMBER = 10 };

typedef struct {
    char *member, *written, *plain;
    bool is_distinct;
} secret;

static LIST(secret) secrets;

static bool is_in_names(const coproto_descriptor *type, const char *part) {
    bool found =
        strstr(type->name, part) != NULL || (type->entries != NULL && is_in_names(type->entries, part));
    COPROTO_FOR_EACH_FIELD(field, type) {
        found |= strstr(coproto_field_name(field), part) != NULL;
    }
    return found;
}

/* Stars in place of a word or number of the protocol would spoil a saved capture. */
static bool is_distinct(const char *written) {
    size_t length = strlen(written);
    bool is_common = length < SHORTEST_DISTINCT || strstr("type true false null", written) != NULL ||
                     (length <= LONGEST_NUMBER && strspn(written, "0123456789abcdefABCDEF.+-") == length);
    COPROTO_FOR_EACH_TYPE(type) {
        is_common |= is_in_names(coproto_describe(type), written);
    }
    return !is_common;
}

void secrets_add(const char *member, const char *written, const char *plain) {
    if (*plain != '\0') {
        LIST_ADD(secrets, (secret){member != NULL ? memory_copy(member, strlen(member)) : NULL,
                                   memory_copy(written, strlen(written)), memory_copy(plain, strlen(plain)),
                                   is_distinct(written)});
    }
}

void secrets_forget(void) {
    for (size_t i = 0; i < secrets.count; i++) {
        free(secrets.items[i].member);
        free(secrets.items[i].written);
        free(secrets.items[i].plain);
    }
    free(secrets.items);
    memset(&secrets, 0, sizeof secrets);
}

bool secrets_exist(void) {
    return secrets.count > 0;
}

/* The place after the next `sought`, or NULL. */
static char *after_next(char *from, const char *end, const char *sought) {
    char *found =
        sought != NULL && from < end ? memmem(from, (size_t)(end - from), sought, strlen(sought)) : NULL;
    return found != NULL ? found + strlen(sought) : NULL;
}

/* The place after the mark, if only blanks come before it; else NULL. */
static char *after_mark(char *at, const char *end, char mark) {
    while (at != NULL && at < end && (*at == ' ' || *at == '\t')) {
        at++;
    }
    return at != NULL && at < end && *at == mark ? at + 1 : NULL;
}

/* Where the next string starts that is the value of that member, or NULL. */
static char *after_lead(char *from, const char *end, const char *member) {
    char *value = NULL;
    while (value == NULL && (from = after_next(from, end, member)) != NULL) {
        value = after_mark(after_mark(from, end, ':'), end, '"');
    }
    return value;
}

static size_t length_within(const secret *each, const char *start, const char *end) {
    size_t length = strlen(each->written);
    return length < (size_t)(end - start) ? length : (size_t)(end - start);
}

static void hide_all(char *bytes, const char *end, const char *hidden) {
    while ((bytes = after_next(bytes, end, hidden)) != NULL) {
        memset(bytes - strlen(hidden), '*', strlen(hidden));
    }
}

void secrets_hide(char *bytes, size_t length) {
    /* Members come first, since one secret may be a part of another or of its member's name. */
    for (size_t i = 0; i < secrets.count; i++) {
        const secret *each = &secrets.items[i];
        for (char *at = bytes; (at = after_lead(at, bytes + length, each->member)) != NULL;) {
            size_t count = length_within(each, at, bytes + length);
            memset(at, '*', memcmp(at, each->written, count) == 0 ? count : 0);
        }
    }
    for (size_t i = 0; i < secrets.count; i++) {
        if (secrets.items[i].is_distinct) {
            hide_all(bytes, bytes + length, secrets.items[i].written);
            hide_all(bytes, bytes + length, secrets.items[i].plain);
        }
    }
}

char *secrets_hidden_in_command(const char *original) {
    size_t length = strlen(original);
    char *command = memory_copy(original, length);
    secrets_hide(command, length);
    for (size_t i = 0; i < secrets.count; i++) {
        const char *word = secrets.items[i].plain;
        for (char *end = command; (end = after_next(end, command + length, word)) != NULL;) {
            char *start = end - strlen(word);
            if (start > command && strchr(" ='\"", start[-1]) != NULL && strchr(" '\"", *end) != NULL) {
                memset(start, '*', strlen(word));
            }
        }
    }
    return command;
}

void secrets_reveal(char *bytes, size_t length) {
    for (size_t i = 0; i < secrets.count; i++) {
        const secret *each = &secrets.items[i];
        for (char *at = bytes; (at = after_lead(at, bytes + length, each->member)) != NULL;) {
            size_t count = length_within(each, at, bytes + length);
            size_t fitting = 0;
            while (fitting < count && (at[fitting] == '*' || at[fitting] == each->written[fitting])) {
                fitting++;
            }
            memcpy(at, each->written, fitting == count ? count : 0);
        }
    }
}
