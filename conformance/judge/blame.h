/* Turning a breach into a finding: which rule it falls under, and the words for it. */
#ifndef JUDGE_BLAME_H
#define JUDGE_BLAME_H

#include "judge/model.h"

#define NO_BREACH ((breach){COPROTO_RULE_NONE, {{0}}, NULL})

/* The rules are those whose breach would look like this, the likeliest first; NONE is passed over. */
#define BREACH(fault, ...)                                                                                   \
    breach_of(fault, (const coproto_rule[]){__VA_ARGS__}, COUNT_OF(((const coproto_rule[]){__VA_ARGS__})))
breach breach_of(const char *fault, const coproto_rule *rules, size_t count);

static inline coproto_rule rule_if(bool applies, coproto_rule rule) {
    return applies ? rule : COPROTO_RULE_NONE;
}

/* The rule that says where a gameplay packet goes. */
coproto_rule blame_delivery_rule(coproto_type type);
/* Adds the rules that promise that a line with these traits is understood. Returns the likeliest. */
coproto_rule blame_traits(breach *broken, unsigned traits);
/* Adds every rule that promises that this valid line is accepted. Returns the likeliest, or NONE. */
coproto_rule blame_refusal(const judge *self, breach *broken, const client *sender, const action *sent);

typedef struct {
    client *at;           /* where it showed; the message begins with its name */
    client *about;        /* optional: whose packet, leave or id it concerns */
    const action *cause;  /* optional: that client's line */
    const char *expected; /* optional if something is forbidden or `cause` is missing */
    bool missing;         /* or else the relay's current line is at fault */
    const char *actual;   /* optional */
    uint64_t place;       /* optional: where the missing thing was asked for */
} occasion;

finding blame_describe(judge *self, breach broken, const occasion *seen);
/* Takes the finding over. */
void blame_record(judge *self, finding found);
void blame(judge *self, breach broken, const occasion *seen);
/* For a fault of the client itself, in a line that it sent. */
void blame_sender(judge *self, client *sender, const action *sent, breach broken, const char *expected);

#endif
