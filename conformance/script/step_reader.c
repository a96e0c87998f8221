#include "script/step_reader.h"

#include "support/clean_text.h"
#include "support/user_file.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_WAITING_DAYS = 7 };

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
    return *rule != COPROTO_RULE_NONE || refuse(&reader->cause, "unknown rule `%s`", id);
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

static bool close_block(step_reader *reader) {
    if (reader->depth == 0) {
        return refuse(&reader->cause, "`end` has no `together` or `repeat` before it");
    }
    const open_block *block = &reader->blocks[--reader->depth];
    script_body *body = reader->into->body;
    step *opening = &body->steps.items[block->step];
    opening->block_length = body->steps.count - block->step - 1;
    reader->waiting = fmax(reader->waiting, block->least_waiting);
    return true;
}

static bool read_title(step_reader *reader, const char *title) {
    if (reader->into->title != NULL) {
        return refuse(&reader->cause, "a second `title`; `scenario NAME` starts another scenario");
    }
    text printable = {0};
    text_add_clean(&printable, title);
    reader->into->title = printable.bytes;
    return *title != '\0' || refuse(&reader->cause, "`title` needs a text");
}

static bool read_rules(step_reader *reader, char *ids) {
    scenario *into = reader->into;
    if (*ids == '\0') {
        return refuse(&reader->cause, "`rules` needs a rule id");
    }
    for (const char *id; (id = line_take_word(&ids)) != NULL;) {
        coproto_rule rule;
        if (!step_reader_find_rule(reader, id, &rule)) {
            return false;
        }
        rule_set_add(&into->rules, rule);
        into->first_rule = into->first_rule == COPROTO_RULE_NONE ? rule : into->first_rule;
    }
    return true;
}

static bool read_step(step_reader *reader, const char *line) {
    script_body *body = reader->into->body;
    LIST_ADD(body->steps, (step){.line = reader->line, .words = memory_copy(line, strlen(line))});
    reader->played += step_reader_rounds(reader);
    if (reader->played > STEPS_MAX_PLAYED) {
        return refuse(&reader->cause, "the scenario would play more than %d steps", STEPS_MAX_PLAYED);
    }
    return step_parse(reader, &body->steps.items[body->steps.count - 1]);
}

static bool read_line(step_reader *reader, const char *line, char *rest) {
    const char *word = line_take_word(&rest);
    if (word == NULL) {
        return true;
    }
    if (strcmp(word, "title") == 0) {
        return read_title(reader, rest);
    }
    if (strcmp(word, "rules") == 0) {
        return read_rules(reader, rest);
    }
    bool is_end = strcmp(word, "end") == 0;
    if (!is_end && strcmp(word, "fresh") != 0) {
        return read_step(reader, line);
    }
    if (*rest != '\0') {
        return refuse(&reader->cause, "unexpected `%s` after `%s`", rest, word);
    }
    reader->into->wants_fresh_relay |= !is_end;
    return !is_end || close_block(reader);
}

bool step_reader_add(step_reader *reader, const char *line, unsigned number) {
    reader->line = number;
    char *scratch = memory_copy(line, strlen(line));
    bool read = read_line(reader, line, scratch);
    free(scratch);
    if (read && reader->waiting > MAX_WAITING_DAYS * 86400) {
        return refuse(&reader->cause, "the scenario would wait more than %d days", MAX_WAITING_DAYS);
    }
    return read;
}

bool step_reader_finish(step_reader *reader) {
    scenario *into = reader->into;
    if (reader->depth > 0) {
        reader->line = into->body->steps.items[reader->blocks[reader->depth - 1].step].line;
        return refuse(&reader->cause, "this block has no `end`");
    }
    if (into->body->steps.count == 0) {
        return refuse(&reader->cause, "the scenario has no steps");
    }
    if (reader->needs_rule_at > 0 && into->first_rule == COPROTO_RULE_NONE) {
        reader->line = reader->needs_rule_at;
        return refuse(&reader->cause, "this expectation needs a rule: put `[ID]` before it, or add `rules`");
    }
    into->title = into->title != NULL ? into->title : memory_copy("", 0);
    into->needs_capacity = reader->scope.used_capacity;
    into->waiting = llround(reader->waiting * COPROTO_SECOND);
    into->connections = (unsigned)fmin(reader->connections, INT32_MAX);
    into->named_addresses = (unsigned)reader->labels.count;
    into->body->unique_values = (size_t)fmin(reader->unique_values, INT32_MAX);
    return true;
}
