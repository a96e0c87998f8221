#include "script/step_reader.h"

#include "support/extension_names.h"

#include <stdlib.h>

static bool is_in_repeat(const step_reader *reader) {
    for (size_t i = 0; i < reader->depth; i++) {
        if (reader->into->body->steps.items[reader->blocks[i].step].kind == STEP_REPEAT) {
            return true;
        }
    }
    return false;
}

/* Checks that a variable will have a value, and gives the shortest that it could be. */
static bool stand_in(void *user, span name, double *value, text *cause) {
    step_reader *reader = user;
    *value = 1;
    if (span_is(name, "n")) {
        *value = 1000;
        reader->draws_unique = true;
        return true;
    }
    if (span_is(name, "i")) {
        return reader->in_burst || is_in_repeat(reader) ||
               refuse(cause, "`$i` has a value only inside `repeat` or `burst`");
    }
    if (steps_find_number(reader->into->body, name) != SIZE_MAX) {
        return true;
    }
    client_range range = {.count = 1};
    if (names_pick(name) == PICK_SLOTS && names_find(&reader->into->body->names, name, &range) == NULL) {
        return refuse(cause, "unknown variable `$%.*s`: no case gives it, and no client has that name yet",
                      SPAN_ARGUMENTS(name));
    }
    return range.count == 1 || refuse(cause, "`$%.*s` is a group, and has no one id", SPAN_ARGUMENTS(name));
}

void step_reader_init(step_reader *reader, scenario *into, const coproto_limits *limits) {
    *reader = (step_reader){.into = into};
    reader->scope = (value_scope){
        .limits = limits, .lookup = stand_in, .user = reader, .cause = &reader->cause, .trial = true};
    into->body = memory_new(sizeof *into->body);
    into->all_from_named = true;
}

void step_reader_free(step_reader *reader) {
    text_free(&reader->cause);
    free(reader->labels.items);
}

bool step_reader_find_rule(step_reader *reader, const char *id, coproto_rule *rule) {
    *rule = coproto_rule_find(id);
    return *rule != COPROTO_RULE_NONE ? extension_allows_rule(rule, &reader->cause)
                                      : refuse(&reader->cause,
                                               "unknown rule `%s`; one of your own needs a `define-rule` "
                                               "line before it, or its --profile",
                                               id);
}

double step_reader_rounds(const step_reader *reader) {
    return reader->depth > 0 ? reader->blocks[reader->depth - 1].rounds : 1;
}

bool step_reader_open_block(step_reader *reader, size_t count, coproto_time beat) {
    if (reader->depth == STEPS_MAX_DEPTH) {
        return refuse(&reader->cause, "blocks are nested more than %d deep", STEPS_MAX_DEPTH);
    }
    double outer = step_reader_rounds(reader);
    double beats = count > 0 ? (double)count - 1 : 0;
    reader->blocks[reader->depth++] = (open_block){
        .step = reader->into->body->steps.count - 1,
        .rounds = outer * (double)count,
        .least_waiting = reader->waiting + outer * beats * (double)beat / COPROTO_SECOND,
    };
    return true;
}
