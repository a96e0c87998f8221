/* The grammar of single steps. Every expression and text is tried out as it is read. */
#include "script/step_grammar.h"
#include "script/pattern.h"
#include "script/template.h"
#include "support/user_file.h"

#include <math.h>
#include <string.h>

enum { MAX_LABELS = 100 };

typedef struct {
    step_reader *reader;
    step *made;
    const char *verb;
    char *rest;
    text *cause;
} step_line;

static bool is_word(const char *word, const char *wanted) {
    return word != NULL && strcmp(word, wanted) == 0;
}

static bool take_keyword(step_line *line, const char *keyword) {
    size_t length = strlen(keyword);
    return strncmp(line->rest, keyword, length) == 0 &&
           (line->rest[length] == '\0' || is_blank(line->rest[length])) &&
           line_take_word(&line->rest) != NULL;
}

static bool take_argument(step_line *line, const char *what, const char **argument) {
    *argument = line_take_word(&line->rest);
    return *argument != NULL || refuse(line->cause, "`%s` needs %s", line->verb, what);
}

static bool take_count(step_line *line, size_t *count) {
    return take_argument(line, "a count", &line->made->count) &&
           expression_count(&line->reader->scope, span_of(line->made->count), EXPRESSION_MAX_COUNT, count);
}

static bool take_duration(step_line *line, coproto_time *duration) {
    return take_argument(line, "a duration", &line->made->duration) &&
           expression_duration(&line->reader->scope, span_of(line->made->duration), duration);
}

static name_table *names_of(const step_line *line) {
    return &line->reader->into->body->names;
}

static size_t count_clients(const range_list *list) {
    size_t count = 0;
    for (size_t i = 0; i < list->count; i++) {
        count += list->items[i].count;
    }
    return count;
}

static bool add_known(step_line *line, const char *word) {
    client_range range = {.pick = *word == '$' ? names_pick(span_of(word + 1)) : PICK_SLOTS, .count = 1};
    if (range.pick == PICK_SLOTS && names_find(names_of(line), span_of(word), &range) == NULL) {
        return refuse(line->cause, "`%s` is no word of the language, nor a client that has been opened",
                      word);
    }
    LIST_ADD(line->made->who, range);
    return true;
}

/* Adds NAME or NAME[COUNT]. */
static bool add_new(step_line *line, char *word, bool is_alias, range_list *list) {
    client_name wanted = {.name = word, .count = 1, .is_alias = is_alias};
    char *bracket = strchr(word, '[');
    if (bracket != NULL && has_suffix(word, "]")) {
        value_scope *scope = &line->reader->scope;
        span count = {bracket + 1, strlen(bracket) - 2};
        *bracket = '\0';
        wanted.is_group = true;
        /* The size must be known now, so no variable may go into it. */
        value_scope fixed = {.limits = scope->limits, .cause = line->cause};
        if (!expression_count(&fixed, count, NAMES_MAX_GROUP, &wanted.count)) {
            return false;
        }
        scope->used_capacity |= fixed.used_capacity;
    }
    client_range range;
    if (!names_add(names_of(line), wanted, &range, line->cause)) {
        return false;
    }
    LIST_ADD(*list, range);
    return true;
}

static bool take_label(step_line *line) {
    step_reader *reader = line->reader;
    const char *label = NULL;
    if (!take_argument(line, "a label after `from`", &label)) {
        return false;
    }
    size_t index = 0;
    while (index < reader->labels.count && strcmp(reader->labels.items[index], label) != 0) {
        index++;
    }
    if (index == reader->labels.count) {
        LIST_ADD(reader->labels, label);
    }
    line->made->label = index + 1;
    return index < MAX_LABELS || refuse(line->cause, "a scenario can have at most %d labels", MAX_LABELS);
}

static bool read_opening(step_line *line) {
    step *made = line->made;
    size_t opened = 0;
    char *word = NULL;
    while ((word = line_take_word(&line->rest)) != NULL && !is_word(word, "from")) {
        if (is_word(word, "small-buffer")) {
            made->small_buffer = true;
            continue;
        }
        client_range range;
        bool known = made->kind == STEP_JOIN && names_find(names_of(line), span_of(word), &range) != NULL;
        if (!(known ? add_known(line, word) : add_new(line, word, false, &made->who))) {
            return false;
        }
        opened += known ? 0 : made->who.items[made->who.count - 1].count;
    }
    line->reader->connections += (double)opened * step_reader_rounds(line->reader);
    line->reader->into->all_from_named &= word != NULL || opened == 0;
    if (made->who.count == 0) {
        return refuse(line->cause, "`%s` needs a client's name", line->verb);
    }
    return word == NULL || take_label(line);
}

/* Adds the clients up to `last`, or with NULL, up to the end of the line. */
static bool take_clients(step_line *line, const char *last) {
    while (last != NULL ? !take_keyword(line, last) : *line->rest != '\0') {
        const char *word = line_take_word(&line->rest);
        if (word == NULL) {
            return refuse(line->cause, "`%s` is missing after the clients", last != NULL ? last : "a name");
        }
        if (!add_known(line, word)) {
            return false;
        }
    }
    return line->made->who.count > 0 || refuse(line->cause, "`%s` needs a client's name", line->verb);
}

static bool read_naming(step_line *line) {
    step *made = line->made;
    /* The clients come first, so that none of them can be one of the new names. */
    char *names = line->rest;
    char *equals = strchr(names, '=');
    if (equals == NULL || equals == names) {
        return refuse(line->cause, "write `%s NAME... = WHO`", line->verb);
    }
    *equals = '\0';
    line->rest = line_trim(equals + 1);
    bool read = take_clients(line, NULL);
    for (char *word; read && (word = line_take_word(&names)) != NULL;) {
        client_range range;
        const client_name *known = names_find(names_of(line), span_of(word), &range);
        if (known != NULL && known->is_alias) {
            LIST_ADD(made->named, range);
        } else {
            read = add_new(line, word, true, &made->named);
        }
    }
    if (read && made->kind == STEP_STRADDLE && count_clients(&made->named) != 2) {
        return refuse(line->cause, "`straddle` gives two names");
    }
    return read && (count_clients(&made->named) <= count_clients(&made->who) ||
                    refuse(line->cause, "there are more names than clients"));
}

static bool read_wait(step_line *line) {
    coproto_time duration = 0;
    bool read = take_duration(line, &duration);
    line->reader->waiting += step_reader_rounds(line->reader) * (double)duration / COPROTO_SECOND;
    return read;
}

static bool is_outside_blocks(const step_line *line) {
    return line->reader->depth == 0 || refuse(line->cause, "`%s` cannot stand inside a block", line->verb);
}

static bool read_start_clock(step_line *line) {
    line->reader->clock_started = line->reader->waiting;
    return is_outside_blocks(line);
}

static bool read_wait_until(step_line *line) {
    step_reader *reader = line->reader;
    coproto_time moment = 0;
    bool read = is_outside_blocks(line) && take_duration(line, &moment);
    reader->waiting = fmax(reader->waiting, reader->clock_started + (double)moment / COPROTO_SECOND);
    return read;
}

static bool read_free_play(step_line *line) {
    char *players = line_take_word(&line->rest);
    if (players == NULL || !take_keyword(line, "for")) {
        return refuse(line->cause, "write `free-play NAME[COUNT] for DURATION`");
    }
    if (!add_new(line, players, false, &line->made->who) || !read_wait(line)) {
        return false;
    }
    line->reader->connections += (double)count_clients(&line->made->who) * step_reader_rounds(line->reader);
    line->reader->into->all_from_named = false;
    line->reader->into->types_sent |= 1U << COPROTO_TRANSFORM | 1U << COPROTO_WORLD_STATE;
    return true;
}

static bool read_together(step_line *line) {
    return step_reader_open_block(line->reader, 1, 0);
}

static bool read_relay_paused(step_line *line) {
    line->reader->into->pauses_relay = true;
    return read_together(line);
}

static bool read_byte_count(step_line *line) {
    size_t bytes = 0;
    return take_count(line, &bytes);
}

static bool read_repeat(step_line *line) {
    size_t count = 0;
    coproto_time beat = 0;
    return take_count(line, &count) && (!take_keyword(line, "every") || take_duration(line, &beat)) &&
           (!take_keyword(line, "until") || take_clients(line, "closed")) &&
           step_reader_open_block(line->reader, count, beat);
}

static bool read_require(step_line *line) {
    step *made = line->made;
    const char *form = "VALUE OP VALUE, with spaces only around OP";
    if (!take_argument(line, form, &made->left) || !take_argument(line, form, &made->comparison) ||
        !take_argument(line, form, &made->right)) {
        return false;
    }
    if (take_keyword(line, "else")) {
        made->reason = line->rest;
        line->rest += strlen(line->rest);
        if (*made->reason == '\0') {
            return refuse(line->cause, "`else` needs the reason for the skip, in words");
        }
    }
    bool holds = false;
    if (!expression_compare(0, made->comparison, 0, &holds)) {
        return refuse(line->cause, "`%s` is none of == != < <= > >=", made->comparison);
    }
    double value = 0;
    return expression_value(&line->reader->scope, span_of(made->left), &value) &&
           expression_value(&line->reader->scope, span_of(made->right), &value);
}

static bool read_keep_number(step_line *line) {
    enum { MOST_NUMBERS = 100 };
    step *made = line->made;
    script_body *body = line->reader->into->body;
    const char *form = "NAME = MEMBER";
    if (!take_argument(line, form, &made->left) || !take_argument(line, form, &made->comparison) ||
        !take_argument(line, form, &made->right)) {
        return false;
    }
    span name = span_of(made->left);
    if (strcmp(made->comparison, "=") != 0) {
        return refuse(line->cause, "write `keep-number %s`", form);
    }
    if (steps_find_number(body, name) != SIZE_MAX) {
        return true;
    }
    LIST_ADD(body->numbers, made->left);
    return names_check_new(&body->names, made->left, line->cause) &&
           (body->numbers.count <= MOST_NUMBERS ||
            refuse(line->cause, "a scenario can keep at most %d numbers", MOST_NUMBERS));
}

static bool read_shown(step_line *line) {
    const char *id = NULL;
    return take_argument(line, "a rule id", &id) &&
           step_reader_find_rule(line->reader, id, &line->made->rule);
}

/* Calls for no arguments. */
static bool read_nothing(step_line *line) {
    (void)line;
    return true;
}

static bool take_text(step_line *line, text *tried) {
    line->made->text = line->rest;
    line->rest += strlen(line->rest);
    return template_expand(&line->reader->scope, line->made->text, tried);
}

static unsigned types_in(const text *sent) {
    unsigned types = 0;
    for (coproto_type type = 0; (int)type < COPROTO_GAMEPLAY_TYPES; type++) {
        const char *name = coproto_type_name(type);
        types |= memmem(sent->bytes, sent->length, name, strlen(name)) != NULL ? 1U << type : 0;
    }
    return types;
}

static bool read_lines(step_line *line, size_t count) {
    step_reader *reader = line->reader;
    text tried = {0};
    reader->draws_unique = false;
    bool read = take_text(line, &tried);
    reader->has_sent = true;
    reader->into->types_sent |= types_in(&tried);
    if (reader->draws_unique) {
        reader->unique_values +=
            step_reader_rounds(reader) * (double)count * (double)count_clients(&line->made->who);
    }
    bool fits = (double)count * (double)tried.length <= TEMPLATE_MAX_BYTES;
    text_free(&tried);
    return read && (fits || refuse(line->cause, "the burst is longer than %d MB", TEMPLATE_MAX_MEGABYTES));
}

static bool read_send(step_line *line) {
    return read_lines(line, 1);
}

static bool read_burst(step_line *line) {
    size_t count = 0;
    if (!take_count(line, &count)) {
        return false;
    }
    if (!take_keyword(line, ">")) {
        return refuse(line->cause, "write `WHO burst COUNT > TEXT`");
    }
    line->reader->in_burst = true;
    bool read = read_lines(line, count);
    line->reader->in_burst = false;
    return read;
}

static bool read_message(step_line *line) {
    step *made = line->made;
    line->reader->into->unfit_transports |= 1U << COPROTO_STREAM;
    made->is_unreliable = take_keyword(line, "unreliable");
    made->is_unpaced = take_keyword(line, "unpaced");
    made->is_numbered = take_keyword(line, "numbered");
    size_t number = 0;
    if (made->is_numbered && *line->rest != '>' &&
        !(take_argument(line, "a number or `>`", &made->count) &&
          expression_count(&line->reader->scope, span_of(made->count), UINT32_MAX, &number))) {
        return false;
    }
    return take_keyword(line, ">")
               ? read_send(line)
               : refuse(line->cause,
                        "write `WHO send-message [unreliable] [unpaced] [numbered [NUMBER]] > TEXT`");
}

static void require_rule(const step_line *line) {
    if (line->made->rule == COPROTO_RULE_NONE && line->reader->needs_rule_at == 0) {
        line->reader->needs_rule_at = line->made->line;
    }
}

static bool read_pattern(step_line *line) {
    if (take_keyword(line, "$sent")) {
        return line->reader->has_sent || refuse(line->cause, "`$sent` comes before anything is sent");
    }
    text tried = {0};
    cJSON *pattern = take_text(line, &tried) ? pattern_parse(&tried, line->cause) : NULL;
    text_free(&tried);
    if (pattern == NULL) {
        return false;
    }
    if (pattern_main_rule(pattern_type(pattern)) == COPROTO_RULE_NONE) {
        require_rule(line);
    }
    cJSON_Delete(pattern);
    return true;
}

static bool read_closed(step_line *line) {
    require_rule(line);
    return !take_keyword(line, "within") || read_wait(line);
}

typedef struct {
    const char *verb;
    step_kind kind;
    bool follows_clients;
    bool (*read)(step_line *line);
} step_form;

static const step_form FORMS[] = {
    {">", STEP_SEND, true, read_send},
    {"<", STEP_EXPECT, true, read_pattern},
    {"!<", STEP_FORBID, true, read_pattern},
    {">>", STEP_SEND_PART, true, read_send},
    {"?>", STEP_SEND_IF_OPEN, true, read_send},
    {"drip", STEP_DRIP, true, read_send},
    {"burst", STEP_BURST, true, read_burst},
    {"send-message", STEP_SEND_MESSAGE, true, read_message},
    {"close", STEP_CLOSE, true, read_nothing},
    {"reset", STEP_RESET, true, read_nothing},
    {"stall", STEP_STALL, true, read_nothing},
    {"resume", STEP_RESUME, true, read_nothing},
    {"read-some", STEP_READ_SOME, true, read_byte_count},
    {"closed", STEP_CLOSED, true, read_closed},
    {"alive", STEP_ALIVE, true, read_nothing},
    {"still-open", STEP_STILL_OPEN, true, read_nothing},
    {"join", STEP_JOIN, false, read_opening},
    {"open", STEP_OPEN, false, read_opening},
    {"attempt", STEP_ATTEMPT, false, read_opening},
    {"dial", STEP_DIAL, false, read_opening},
    {"sort", STEP_SORT, false, read_naming},
    {"straddle", STEP_STRADDLE, false, read_naming},
    {"keep-number", STEP_KEEP_NUMBER, false, read_keep_number},
    {"wait", STEP_WAIT, false, read_wait},
    {"start-clock", STEP_START_CLOCK, false, read_start_clock},
    {"wait-until", STEP_WAIT_UNTIL, false, read_wait_until},
    {"together", STEP_TOGETHER, false, read_together},
    {"relay-paused", STEP_RELAY_PAUSED, false, read_relay_paused},
    {"await-owed", STEP_AWAIT_OWED, false, read_nothing},
    {"repeat", STEP_REPEAT, false, read_repeat},
    {"free-play", STEP_FREE_PLAY, false, read_free_play},
    {"require", STEP_REQUIRE, false, read_require},
    {"shown", STEP_SHOWN, false, read_shown},
};

/* Reads the clients that stand before the verb, and the verb. */
static const step_form *take_form(step_line *line) {
    while ((line->verb = line_take_word(&line->rest)) != NULL) {
        for (size_t i = 0; i < COUNT_OF(FORMS); i++) {
            if (is_word(line->verb, FORMS[i].verb)) {
                return &FORMS[i];
            }
        }
        if (!add_known(line, line->verb)) {
            return NULL;
        }
    }
    refuse(line->cause, "the line does not say what to do; `>`, `<` or `close`, for example, is missing");
    return NULL;
}

static bool take_rule(step_line *line) {
    if (*line->rest != '[') {
        return true;
    }
    char *word = line_take_word(&line->rest);
    if (!has_suffix(word, "]")) {
        return refuse(line->cause, "write a rule as `[ID]`, with a space after it");
    }
    word[strlen(word) - 1] = '\0';
    return step_reader_find_rule(line->reader, word + 1, &line->made->rule);
}

bool step_parse(step_reader *reader, step *made) {
    step_line line = {.reader = reader, .made = made, .rest = made->words, .cause = &reader->cause};
    const step_form *form = take_rule(&line) ? take_form(&line) : NULL;
    if (form == NULL) {
        return false;
    }
    made->kind = form->kind;
    if (form->follows_clients != (made->who.count > 0)) {
        return refuse(line.cause, "`%s` comes %s", form->verb,
                      form->follows_clients ? "after a client's name" : "first on its line");
    }
    if (made->rule != COPROTO_RULE_NONE && (form->kind < STEP_EXPECT || form->kind > STEP_ALIVE)) {
        return refuse(line.cause, "`[ID]` goes only before `<`, `!<`, `closed` and `alive`");
    }
    return form->read(&line) &&
           (*line.rest == '\0' || refuse(line.cause, "unexpected `%s` at the end of the step", line.rest));
}
