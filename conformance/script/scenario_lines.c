#include "script/scenario_lines.h"

#include "script/step_grammar.h"
#include "support/clean_text.h"
#include "support/extension_names.h"
#include "support/transport_names.h"
#include "support/user_file.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_WAITING_DAYS = 7 };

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

static bool read_stands_for(step_reader *reader, char *names) {
    for (const char *name; (name = line_take_word(&names)) != NULL;) {
        LIST_ADD(reader->into->stands_for, memory_copy(name, strlen(name)));
    }
    return true;
}

static bool read_as_written(step_reader *reader, char *names) {
    reader->into->as_written |= *names == '\0' ? coproto_extensions_in_use() : 0;
    for (const char *name; (name = line_take_word(&names)) != NULL;) {
        coproto_extension_set named = 0;
        if (!extension_find(name, &named, &reader->cause)) {
            return false;
        }
        reader->into->as_written |= named;
    }
    return true;
}

static bool read_only_over(step_reader *reader, const char *name) {
    coproto_transport only;
    bool is_known = transport_find(name, &only);
    reader->into->unfit_transports |= ~(1U << only);
    return is_known || refuse(&reader->cause, "write `only-over tcp` or `only-over gns`");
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
    if (strcmp(word, "as-written") == 0) {
        return read_as_written(reader, rest);
    }
    if (strcmp(word, "only-over") == 0) {
        return read_only_over(reader, rest);
    }
    if (strcmp(word, "best-effort") == 0 && *rest == '\0') {
        reader->into->is_best_effort = true;
        return true;
    }
    /* Only the suite says what a run may leave unplayed, so a user's copy of a script is played in full. */
    if (strcmp(word, "stands-for") == 0) {
        return !reader->into->built_in || read_stands_for(reader, rest);
    }
    if (strcmp(word, "is-extra") == 0 && *rest == '\0') {
        reader->into->is_extra = reader->into->built_in;
        return true;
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

bool scenario_lines_add(step_reader *reader, const char *line, unsigned number) {
    reader->line = number;
    char *scratch = memory_copy(line, strlen(line));
    bool read = read_line(reader, line, scratch);
    free(scratch);
    if (read && reader->waiting > MAX_WAITING_DAYS * 86400) {
        return refuse(&reader->cause, "the scenario would wait more than %d days", MAX_WAITING_DAYS);
    }
    return read;
}

bool scenario_lines_finish(step_reader *reader) {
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
    into->steps = (unsigned)reader->played;
    into->needs_capacity = reader->scope.used_capacity;
    into->waiting = llround(reader->waiting * COPROTO_SECOND);
    into->connections = (unsigned)fmin(reader->connections, INT32_MAX);
    into->named_addresses = (unsigned)reader->labels.count;
    into->needs_addresses = into->named_addresses > 1 || (into->named_addresses > 0 && !into->all_from_named);
    into->body->unique_values = (size_t)fmin(reader->unique_values, INT32_MAX);
    return true;
}
