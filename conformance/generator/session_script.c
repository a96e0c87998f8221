/* Writes a session in the language of scripts. */
#include "generator/session.h"

#include <coproto/extensions.h>
#include <stdlib.h>

typedef struct {
    text *out;
    unsigned *order; /* by client: how many were opened before it */
    unsigned opened;
    unsigned lines;
    size_t steps;
    bool racing;           /* in a `together` of moves that race the next */
    unsigned depth;        /* of the script's blocks */
    unsigned *outer_depth; /* by block */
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

static bool is_plain(const char *source, const char *at) {
    bool is_at_edge = at == source || at[1] == '\0';
    return *at >= ' ' && *at <= '~' && *at != '@' && !(*at == ' ' && is_at_edge);
}

static void add_text(writer *self, char *source) {
    for (char *at = source; *at != '\0';) {
        size_t plain = 0;
        while (at[plain] != '\0' && is_plain(source, at + plain)) {
            plain++;
        }
        if (plain > 0) {
            text_add(self->out, at, plain);
            at += plain;
        } else if (*at == '@') {
            text_add_string(self->out, "$");
            add_name(self, (unsigned)strtoul(at + 1, &at, 10));
        } else {
            text_printf(self->out, "$(hex %02x)", (unsigned char)*at++);
        }
    }
}

static void start_line(writer *self, const char *words) {
    text_printf(self->out, "%*s%s", (int)(2 * self->depth), "", words);
    self->lines++;
}

static void open_block(writer *self, const char *words) {
    start_line(self, words);
    text_add_string(self->out, "\n");
    self->depth++;
}

static void close_blocks(writer *self, unsigned depth) {
    while (self->depth > depth) {
        self->depth--;
        start_line(self, "end\n");
    }
}

static void set_racing(writer *self, bool racing) {
    if (racing && !self->racing) {
        open_block(self, "together");
    } else if (!racing && self->racing) {
        close_blocks(self, 0);
    }
    self->racing = racing;
}

static void add_block(writer *self, const move *made) {
    self->outer_depth[made->client] = self->depth;
    if (made->kind == MOVE_PAUSE) {
        open_block(self, "relay-paused");
    } else if (made->beat == 0 && self->depth == 0) {
        open_block(self, "together");
    }
    if (made->kind == MOVE_LOOP) {
        char *words = made->beat != 0
                          ? string_printf("repeat %u every %gms", made->count, made->beat / 1000.0)
                          : string_printf("repeat %u", made->count);
        open_block(self, words);
        free(words);
        self->steps++;
    }
}

static void add_wait(writer *self, const move *made) {
    start_line(self, "");
    text_printf(self->out, made->kind == MOVE_WAIT ? "wait %ums\n" : "await-owed\n", made->count);
    self->steps++;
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
    text_add_string(self->out, next == NULL && made->small_buffer ? " small-buffer" : "");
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
    static const char *const VERBS[] = {
        [MOVE_CLOSE] = "close", [MOVE_RESET] = "reset",   [MOVE_AWAIT_WELCOME] = "< {\"type\":\"welcome\"}",
        [MOVE_STALL] = "stall", [MOVE_RESUME] = "resume", [MOVE_READ_SOME] = "read-some",
        [MOVE_SEND] = "?> ",    [MOVE_SEND_PART] = ">> ", [MOVE_BURST] = "> "};
    start_line(self, made->kind == MOVE_AWAIT_WELCOME ? "[SES-1] " : "");
    add_name(self, made->client);
    text_printf(self->out, made->kind == MOVE_BURST ? " burst %u " : " ", made->count);
    text_add_string(self->out, VERBS[made->kind]);
    if (made->kind == MOVE_READ_SOME) {
        text_printf(self->out, " %u", made->count);
    } else if (made->text != NULL) {
        add_text(self, made->text);
    }
    text_add_string(self->out, "\n");
    self->steps++;
}

static bool share_a_step(const move *first, const move *second) {
    return first->kind == second->kind && first->address == second->address &&
           first->small_buffer == second->small_buffer && !first->races && !second->races;
}

size_t session_write(const session *self, text *script, unsigned *last_lines) {
    writer out = {.out = script,
                  .order = memory_new(self->clients * sizeof *out.order),
                  .outer_depth = memory_new(self->clients * sizeof *out.outer_depth)};
    if (coproto_extensions_in_use() != 0) {
        start_line(&out, self->is_as_written ? "as-written\n" : "best-effort\n");
    }
    const move *joined = NULL; /* the move whose step goes on */
    for (size_t i = 0; i < self->moves.count; i++) {
        const move *made = &self->moves.items[i];
        const move *next = i + 1 < self->moves.count ? made + 1 : NULL;
        bool is_in_block = out.depth > out.racing;
        bool races = made->races && next != NULL && move_has_client(made) && !is_in_block;
        set_racing(&out, races || (out.racing && !move_opens_block(made)));
        if (made->kind <= MOVE_CHURN) {
            out.order[made->client] = out.opened++;
        }
        if (made->kind <= MOVE_DIAL) {
            bool goes_on = next != NULL && !out.racing && share_a_step(made, next);
            add_opening(&out, made, joined, goes_on ? next : NULL);
            joined = goes_on ? made : NULL;
        } else if (made->kind <= MOVE_CHURN) {
            add_passers_by(&out, made);
        } else if (move_has_client(made)) {
            add_act(&out, made);
        } else if (move_opens_block(made)) {
            add_block(&out, made);
        } else if (made->kind == MOVE_END) {
            close_blocks(&out, out.outer_depth[made->client]);
        } else {
            add_wait(&out, made);
        }
        if (last_lines != NULL) {
            last_lines[i] = out.lines;
        }
        set_racing(&out, races);
    }
    const move *last = self->moves.count > 0 ? &self->moves.items[self->moves.count - 1] : NULL;
    if (last != NULL && last->kind >= MOVE_SEND && move_has_client(last)) {
        /* The relay answers a close only after the line before it, so the script sees all that it caused. */
        add_act(&out, &(move){.kind = MOVE_CLOSE, .client = last->client});
    }
    free(out.order);
    free(out.outer_depth);
    return out.steps;
}
