/* What an extension adds to the judge. Its `judge.c` gives the hooks. */
#ifndef JUDGE_PARTS_H
#define JUDGE_PARTS_H

#include "judge/route.h"

/* How far a relay's reading of its clock may be from the moment at which it handles a line. */
#define CLOCK_SLACK (100 * COPROTO_MILLISECOND)

/* Any may be NULL. The part's state, and that of each client, is zeroed at first. */
typedef struct judge_hooks {
    size_t state_size, client_size;
    /* A rule that the base rules' checks test: any breach with one of the symptoms may be one of it. */
    coproto_rule hidden_rule;
    symptom_set shows_as;

    void (*begin)(judge_part *part);
    /* Any line of a client's, before it has any effect. Sets `sent->refused`. */
    void (*sent)(judge_part *part, client *sender, sent_line *sent, const coproto_packet *packet);
    /* Any packet of the relay's, before the base rules judge it. True takes it from them. */
    bool (*received)(judge_part *part, client *recipient, const coproto_packet *packet);
    /* A copy has come. The first one narrows the time of the line, so it may settle `sent->refused`. */
    void (*copied)(judge_part *part, const delivery *route, bool is_catch_up);
    /* The settle time has passed, which narrows the times of all lines. */
    void (*settled)(judge_part *part);
    /* When the last thing that is worth waiting for falls due, or 0. */
    coproto_time (*next_due)(judge_part *part);
    /* Reports what is overdue, before the base rules do. At the `end`, the rest is not judged. */
    void (*collect)(judge_part *part, bool end);
    void (*free_client)(void *state);
    void (*free_state)(void *state);
} judge_hooks;

#define EXTENSION(name) extern const judge_hooks name##_judge;
#include "../../extensions/list.def"
#undef EXTENSION

#define FOR_EACH_PART_WITH(hook, part, self)                                                                 \
    for (judge_part * (part) = (self)->parts; (part) != (self)->parts + (self)->part_count; (part)++)        \
        if ((part)->hooks->hook != NULL)

static inline void *part_state_of(const judge_part *part, const client *each) {
    return each->of_extension[part - part->whole->parts];
}

#endif
