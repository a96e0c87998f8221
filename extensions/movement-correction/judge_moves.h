/* What MOV-1 to MOV-4 make of a client's transform, given those before it. */
#ifndef MOVEMENT_CORRECTION_JUDGE_MOVES_H
#define MOVEMENT_CORRECTION_JUDGE_MOVES_H

#include "judge/measures.h"

#define BUDGET_WINDOW (60 * COPROTO_SECOND)

typedef enum { MOVE_NORMAL, MOVE_CELL_CHANGE, MOVE_JUMP, MOVE_SPAWN, MOVE_UNKNOWN } move_type;

typedef struct {
    point at;
    double angle, cell, worldspace;
    bool has_zero_worldspace; /* which is none, or one (O-17) */
    bool is_known;
} move_place;

typedef struct {
    refusal refused;
    certainty is_jump, is_crossing; /* what it spends, if it is accepted */
    certainty is_return;            /* to the cell just left */
    bool allows_close;
} move_ruling;

/* A transform, or something that may have been any number of them. */
typedef struct {
    size_t position; /* in the client's stream of transforms; SIZE_MAX if it is no line of it */
    move_type type;
    move_place to;
    time_span handled;
    uint64_t clock_jumps; /* before it */
    certainty accepted;
    bool is_unsure; /* as its line is */
    move_ruling ruling;
    double cell_left;        /* for another, if it was accepted: 0 for none, and -1 if that is not known */
    bool is_corrected;       /* a correction has come that fits it */
    certainty shown_refused; /* by its correction, or by having had none; MAYBE until then */
} move;

/* Walks back from a move through those that may have been the last one accepted. */
typedef struct {
    const move *first, *next;
    coproto_time sent; /* of the move that it starts from */
    unsigned taken;
    bool ended;
} move_walk;

static inline move_walk walk_before(const move *first, const move *latest) {
    return (move_walk){.first = first, .next = latest, .sent = latest->handled.earliest};
}

/* `*found` is NULL if there may have been none. */
bool next_before(move_walk *walk, const move **found);
/* Sets `ruling` and `cell_left`. `first` starts the client's moves. */
void move_rule_on(const move *first, move *latest);

#endif
