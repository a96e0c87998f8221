/* Scenarios, read from session scripts. docs/scripts.md describes the language. */
#ifndef SCRIPT_SCRIPT_H
#define SCRIPT_SCRIPT_H

#include "support/memory.h"
#include "support/rule_set.h"
#include "support/text.h"

#include <coproto/extensions.h>

/* A scenario whose `waiting` is this long or longer is slow. */
#define SCENARIO_SLOW (3 * COPROTO_SECOND)

typedef struct script_body script_body;
typedef struct scenario_sequel scenario_sequel;

typedef struct {
    char *name;
    char *selector;  /* the shell words that choose it alone, each after a space */
    char *title;     /* "" if it has none */
    char *file;      /* the file that its steps' lines refer to */
    unsigned line;   /* where it starts in that file */
    char *case_file; /* where its `case` line or vector stands, or NULL */
    unsigned case_line;
    bool built_in;
    bool is_generated;       /* it mixes all kinds of traffic, where a written one varies one thing */
    bool is_extra;           /* it repeats a theme, so a run with few relays can do without it */
    LIST(char *) stands_for; /* the built-in cases whose points it makes too, in one wait */
    rule_set rules;
    coproto_rule first_rule;
    coproto_extension_set as_written; /* the extensions to which its lines are not adapted */
    bool is_best_effort;              /* a line that cannot be adapted is no reason to skip it */
    unsigned unfit_transports;        /* a bit for each that it cannot be played over */
    bool wants_fresh_relay;
    bool needs_addresses; /* one source address is not enough for it */
    bool pauses_relay;
    bool needs_capacity;      /* it uses `capacity` */
    coproto_time waiting;     /* how long it must wait, under the limits that it was read with */
    unsigned connections;     /* how many it opens */
    unsigned steps;           /* how many it plays */
    unsigned named_addresses; /* how many different `from` labels it has */
    bool all_from_named;      /* every connection has a `from` */
    unsigned types_sent;      /* a bit for each built-in gameplay type that its text sends */
    script_body *body;
    scenario_sequel *sequel; /* borrowed; if it has one, that is played in place of its steps */
} scenario;

typedef LIST(scenario) scenario_list;

/* Each adds to `out`. On a mistake it returns false, with "file:line: cause" in `error`. */
bool script_read_built_in(const coproto_limits *limits, scenario_list *out, text *error);
bool script_read_file(const char *path, const coproto_limits *limits, scenario_list *out, text *error);
bool script_read_text(const char *file, const char *bytes, size_t length, const coproto_limits *limits,
                      scenario_list *out, text *error);
/* Not if it is marked for the other one, or is about a rule of that. */
bool scenario_fits(const scenario *played, coproto_transport transport);
bool scenario_stands_for(const scenario *stand_in, const scenario *other);
void scenario_free(scenario *freed);
void scenario_list_free(scenario_list *list);
/* How much of a script's path its scenarios' names begin with: all but the .session. */
size_t script_stem_length(const char *path);

#endif
