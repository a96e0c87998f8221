/* A generated session: moves of numbered clients. Any part of its moves is a session too. */
#ifndef GENERATOR_SESSION_H
#define GENERATOR_SESSION_H

#include "support/memory.h"
#include "support/text.h"

/* Those up to MOVE_CHURN open their client. */
typedef enum {
    MOVE_JOIN,
    MOVE_OPEN,
    MOVE_DIAL,
    MOVE_PROBE, /* `count` connections open and close, one after another */
    MOVE_CHURN, /* the same, but they join */
    MOVE_CLOSE,
    MOVE_RESET,
    MOVE_AWAIT_WELCOME,
    MOVE_STALL,
    MOVE_RESUME,
    MOVE_READ_SOME, /* `count` bytes */
    MOVE_SEND,
    MOVE_SEND_PART,
    MOVE_BURST,
    /* The rest have no client. */
    MOVE_WAIT, /* `count` milliseconds */
    MOVE_AWAIT_OWED,
    /* A block's first and last move have its number as their `client`, which no client has. All moves
     * between them race. */
    MOVE_LOOP, /* `count` rounds */
    MOVE_TOGETHER,
    MOVE_PAUSE,
    MOVE_END
} move_kind;

typedef struct {
    move_kind kind;
    unsigned client;
    /* Of a join or open: the client is a crowd of that many, or with `fills`, that many short of the
     * capacity. */
    unsigned count;
    bool fills;
    unsigned address; /* clients with the same one share it; 0 for one of its own */
    bool small_buffer;
    unsigned beat; /* of a loop, in microseconds; 0 to keep each client within the rate instead */
    bool races;    /* the next move does not wait for it */
    /* A script's text, except that any byte but NUL may stand as it is, and that @7 is the id of client 7. */
    char *text;
} move;

typedef struct {
    LIST(move) moves;
    unsigned clients; /* one more than the highest number */
    bool wants_fresh_relay;
    bool is_as_written; /* real clients made its lines, so they are not to be adapted to the extensions */
} session;

static inline bool move_opens_client(const move *made) {
    return made->kind <= MOVE_CHURN;
}

static inline bool move_has_client(const move *made) {
    return made->kind < MOVE_WAIT;
}

static inline bool move_opens_block(const move *made) {
    return made->kind >= MOVE_LOOP && made->kind < MOVE_END;
}

/* Copies the move and its text. */
void session_add(session *self, move added);
session session_copy(const session *original);
void session_remove(session *self, size_t first, size_t count);
/* Drops the moves that need a client which no move opens, and the marks of a block that is empty or has only
 * one. */
void session_prune(session *self);
/* In a pruned session: the index of the last move of the block that opens at `start`. */
size_t session_block_end(const session *self, size_t start);
/* Lets the clients of `self` leave, and goes on with `next`. */
void session_append(session *self, const session *next);
/* How long its waits and beats take, in milliseconds. */
double session_waiting(const session *self);
void session_free(session *self);

/* Adds the steps of a pruned session, and returns their number. `last_lines` may be NULL; it gets the line
 * that ends each move, counted from the first step. */
size_t session_write(const session *self, text *script, unsigned *last_lines);

#endif
