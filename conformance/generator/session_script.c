/* Writes a session in the language of scripts. */
#include "generator/session.h"

#include <stdlib.h>

typedef struct {
    text *out;
    unsigned *order; /* by client: how many were opened before it */
    unsigned opened;
    unsigned lines;
    size_t steps;
    bool racing;
} writer;

static void add_name(writer *self, unsigned client) {
    static const char *const NAMES[] = {"alice", "bob",  "carol", "dave", "erin", "frank",
                                        "grace", "hugo", "iris",  "jack", "kate", "leo"};
    unsigned place = self->order[client];
    text_add_string(self->out, NAMES[place % COUNT_OF(NAMES)]);
    /* No digits: a crowd's members have those. */
    for (size_t lap = place / COUNT_OF(NAMES); lap > 0; lap /= 26) {
        text_printf(self->out, "_%c", (char)('a' + lap % 26));
    }
}

static void add_text(writer *self, char *source) {
    for (char *at = source; *at != '\0';) {
        bool is_at_edge = at == source || at[1] == '\0';
        if (*at == '@') {
            text_add_string(self->out, "$");
            add_name(self, (unsigned)strtoul(at + 1, &at, 10));
        } else if (*at >= ' ' && *at <= '~' && !(*at == ' ' && is_at_edge)) {
            text_add(self->out, at++, 1);
        } else {
            text_printf(self->out, "$(hex %02x)", (unsigned char)*at++);
        }
    }
}

static void start_line(writer *self, const char *words) {
    text_printf(self->out, "%s%s", self->racing ? "  " : "", words);
    self->lines++;
}

static void add_opening(writer *self, const move *made, const move *previous, const move *next) {
    static const char *const VERBS[] = {[MOVE_JOIN] = "join", [MOVE_OPEN] = "open", [MOVE_DIAL] = "dial"};
    if (previous == NULL) {
        start_line(self, VERBS[made->kind]);
        self->steps++;
    }
    text_add_string(self->out, " ");
    add_name(self, made->client);
    if (made->fills || made->count > 0) {
        text_printf(self->out, "[%s%u]", made->fills ? "capacity-" : "", made->count);
    }
    if (next == NULL && made->address != 0) {
        text_printf(self->out, " from home%u", made->address);
    }
    text_add_string(self->out, next == NULL ? "\n" : "");
}

static void add_passers_by(writer *self, const move *made) {
    start_line(self, "repeat");
    text_printf(self->out, " %u\n  %s ", made->count, made->kind == MOVE_CHURN ? "join" : "open");
    add_name(self, made->client);
    text_add_string(self->out, "\n  ");
    add_name(self, made->client);
    text_add_string(self->out, " close\nend\n");
    self->lines += 3;
    self->steps += 3;
}

static void add_act(writer *self, const move *made) {
    /* `?>`, since a legal relay may have closed the client for an earlier line. */
    static const char *const VERBS[] = {[MOVE_CLOSE] = "close",
                                        [MOVE_RESET] = "reset",
                                        [MOVE_SEND] = "?> ",
                                        [MOVE_SEND_PART] = ">> ",
                                        [MOVE_BURST] = "> "};
    start_line(self, "");
    add_name(self, made->client);
    text_printf(self->out, made->kind == MOVE_BURST ? " burst %u " : " ", made->count);
    text_add_string(self->out, VERBS[made->kind]);
    if (made->text != NULL) {
        add_text(self, made->text);
    }
    text_add_string(self->out, "\n");
    self->steps++;
}

static bool share_a_step(const move *first, const move *second) {
    return first->kind == second->kind && first->address == second->address && !first->races &&
           !second->races;
}

size_t session_write(const session *self, text *script, unsigned *last_lines) {
    writer out = {.out = script, .order = memory_new(self->clients * sizeof *out.order)};
    const move *joined = NULL; /* the move whose step goes on */
    for (size_t i = 0; i < self->moves.count; i++) {
        const move *made = &self->moves.items[i];
        const move *next = i + 1 < self->moves.count ? made + 1 : NULL;
        bool races = made->races && next != NULL;
        if (races && !out.racing) {
            start_line(&out, "together\n");
            out.racing = true;
        }
        if (made->kind <= MOVE_CHURN) {
            out.order[made->client] = out.opened++;
        }
        if (made->kind <= MOVE_DIAL) {
            bool goes_on = next != NULL && !out.racing && share_a_step(made, next);
            add_opening(&out, made, joined, goes_on ? next : NULL);
            joined = goes_on ? made : NULL;
        } else if (made->kind <= MOVE_CHURN) {
            add_passers_by(&out, made);
        } else {
            add_act(&out, made);
        }
        if (last_lines != NULL) {
            last_lines[i] = out.lines;
        }
        if (!races && out.racing) {
            out.racing = false;
            start_line(&out, "end\n");
        }
    }
    const move *last = self->moves.count > 0 ? &self->moves.items[self->moves.count - 1] : NULL;
    if (last != NULL && last->kind >= MOVE_SEND) {
        /* The relay answers a close only after the line before it, so the script sees all that it caused. */
        add_act(&out, &(move){.kind = MOVE_CLOSE, .client = last->client});
    }
    free(out.order);
    return out.steps;
}
