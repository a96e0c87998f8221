/* The protocol's rules as a table. Rule ids are stable; the enum's numbers are not stored anywhere. */
#ifndef COPROTO_RULES_H
#define COPROTO_RULES_H

#include "coproto/limits.h"

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Ordered by weight. */
typedef enum { COPROTO_OPEN, COPROTO_SHOULD, COPROTO_MUST } coproto_level;

typedef enum {
    COPROTO_BINDS_CLIENTS = 1 << 0,       /* and not relays */
    COPROTO_OFF_THE_WIRE = 1 << 1,        /* no capture can show whether it holds */
    COPROTO_SHOWS_IN_ONE_LINE = 1 << 2,   /* whatever the timing, and whatever came before */
    COPROTO_NEEDED_TO_JOIN = 1 << 3,      /* a breach can keep every client from playing */
    COPROTO_BREACH_LINGERS = 1 << 4,      /* a breach can leave a slot or the host wrong for later clients */
    COPROTO_TEST_LEAVES_BACKLOG = 1 << 5, /* a relay may still be busy with it when the test is over */
    COPROTO_ABOUT_DELAY = 1 << 6,         /* a longer deadline would hide a breach */
    COPROTO_BREACH_SPREADS = 1 << 7,      /* of a SHOULD: a breach can change what later packets do */
    COPROTO_OF_EXTENSION = 1 << 8,        /* it is in force only with its extension; see extensions.h */
    COPROTO_OF_STREAM = 1 << 9,           /* it applies on that transport alone */
    COPROTO_OF_MESSAGES = 1 << 10
} coproto_rule_trait;

/* COPROTO_TRN_3 is TRN-3. */
typedef enum {
    COPROTO_RULE_NONE,
#define COPROTO_RULE(topic, number, level, traits, text) COPROTO_##topic##_##number,
#include "rules.def"
#undef COPROTO_RULE
    COPROTO_RULE_COUNT
} coproto_rule;

/* Rules that are declared while the program runs are numbered from COPROTO_RULE_COUNT on; see declarations.h.
 */
enum {
    COPROTO_MAX_DECLARED_RULES = 64,
    COPROTO_RULE_LIMIT = COPROTO_RULE_COUNT + COPROTO_MAX_DECLARED_RULES
};

/* One past the last rule, built in or declared. */
coproto_rule coproto_rule_end(void);
/* "TRN-3". The accessors take any rule above COPROTO_RULE_NONE and below coproto_rule_end(). */
const char *coproto_rule_id(coproto_rule rule);
coproto_level coproto_rule_level(coproto_rule rule);
/* The rule's text, in Markdown. */
const char *coproto_rule_text(coproto_rule rule);
bool coproto_rule_has(coproto_rule rule, coproto_rule_trait trait);
/* True for the MUST and SHOULD rules that a relay can break. */
bool coproto_rule_binds_relay(coproto_rule rule);
bool coproto_rule_applies(coproto_rule rule, coproto_transport transport);
/* The rule itself, or the one that an extension in use has put in its place. NONE for NONE, and for a rule of
 * an extension that is not in use. */
coproto_rule coproto_rule_in_force(coproto_rule rule);
/* Ignores case. COPROTO_RULE_NONE if there is no such rule. */
coproto_rule coproto_rule_find(const char *id);
/* "MUST", "SHOULD" or "OPEN". */
const char *coproto_level_name(coproto_level level);

#ifdef __cplusplus
}
#endif
#endif
