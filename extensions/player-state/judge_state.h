/* What the judge's files of player-state share. */
#ifndef PLAYER_STATE_JUDGE_STATE_H
#define PLAYER_STATE_JUDGE_STATE_H

#include "judge/findings.h"
#include "judge/parts.h"

#include <cjson/cJSON.h>

/* A relay may hold a packet back for this long, to see whether a later one replaces it. */
#define HOLD (500 * COPROTO_MILLISECOND + CLOCK_SLACK)

/* The members whose latest value every client is to have. */
typedef enum { EQUIPMENT, APPEARANCE, LASTING_MEMBERS } lasting_member;

/* Sorted digests of the parts of a value that a relay may drop one by one. A copy has none but these. */
typedef LIST(uint64_t) value_parts;

typedef struct {
    value_parts parts;
    size_t position; /* of its line; SIZE_MAX if it may be any value */
    time_span handled;
    uint64_t place;
    bool is_empty;
    certainty is_taken; /* NO: PST-5 asks a relay to reject it */
} version;

typedef struct {
    double sequence, type;
    size_t position;
    bool is_new;           /* a relay may take any other for a repeat */
    LIST(uint32_t) got_by; /* connections */
} action;

/* What one client has had from another. Numbers count from that one's first version, or action. */
typedef struct {
    uint32_t owner; /* the other's connection + 1; slots are reused */
    struct {
        bool has_any;
        value_parts value;
        size_t number;    /* of the earliest version that it may be */
        size_t owed_from; /* those before it are had, or have been judged */
    } lasting[LASTING_MEMBERS];
    size_t next_action;
} acquaintance;

typedef struct {
    LIST(version) versions[LASTING_MEMBERS];
    size_t forgotten_versions[LASTING_MEMBERS];
    LIST(action) actions;
    size_t forgotten_actions, unjudged_action;
    double highest_sequence;
    LIST(acquaintance) others; /* by slot */
} player;

/* How a member that arrived is explained. */
typedef struct {
    breach broken;
    sent_line *line;        /* may be NULL */
    size_t number;          /* of the version or action; SIZE_MAX for none */
    bool is_one_of_several; /* it may be another client's, which had the same id, so it proves nothing */
} explanation;

static inline acquaintance *acquaintance_of(const judge_part *part, const client *recipient,
                                            const client *other) {
    player *own = part_state_of(part, recipient);
    while (own->others.count <= other->slot) {
        LIST_ADD(own->others, (acquaintance){0});
    }
    acquaintance *pair = &own->others.items[other->slot];
    if (pair->owner != other->connection + 1) {
        value_parts rooms[] = {pair->lasting[EQUIPMENT].value, pair->lasting[APPEARANCE].value};
        *pair = (acquaintance){.owner = other->connection + 1,
                               .lasting = {{.value = rooms[0]}, {.value = rooms[1]}}};
    }
    return pair;
}

static inline coproto_type state_type(const judge_part *part) {
    return *(const coproto_type *)part->state;
}

/* NULL if it is forgotten. */
static inline sent_line *state_line(const judge_part *part, const client *sender, size_t position) {
    const stream *lines = &sender->streams[state_type(part)];
    return position >= lines->first && position < stream_end(lines) ? stream_at(lines, position) : NULL;
}

/* judge_lasting.c: PST-1, PST-2 and PST-4. */
void lasting_note_sent(judge_part *part, client *sender, const sent_line *line, const coproto_packet *packet);
/* The sender may have set any values. */
void lasting_note_unknown(judge_part *part, client *sender, const sent_line *line);
explanation lasting_explain(judge_part *part, lasting_member which, const client *sender,
                            const client *recipient, const coproto_packet *packet);
void lasting_take(judge_part *part, lasting_member which, client *sender, client *recipient,
                  const coproto_packet *packet, explanation found);
/* With `collects`, it reports what is overdue. Returns when the last that is worth waiting for falls due. */
coproto_time lasting_review(judge_part *part, client *sender, bool collects, bool end);

/* judge_actions.c: PST-3. */
void actions_note_sent(judge_part *part, client *sender, const sent_line *line, const coproto_packet *packet);
explanation actions_explain(judge_part *part, const client *sender, const client *recipient,
                            const cJSON *received);
void actions_take(judge_part *part, client *sender, client *recipient, const coproto_packet *packet,
                  explanation found);
coproto_time actions_review(judge_part *part, client *sender, bool collects, bool end);

#endif
