/* Cuts a script into its scenarios, and reads each once for each of its cases. */
#include "script/script.h"

#include "dialect/own_rules.h"
#include "script/cases.h"
#include "script/embedded.h"
#include "script/scenario_lines.h"

#include <stdlib.h>
#include <string.h>

#define SCRIPT_SUFFIX ".session"
#define BUILT_IN_FOLDER "conformance/sessions/"

enum {
    MAX_SCENARIOS = 10000,
    MAX_MEGABYTES = 40, /* of a script with every case written out, and its vector files */
    LINE_COST = 32,     /* so that the limit bounds the number of steps too */
    USUAL_CAPACITY = 16 /* stands in for one that is not known */
};

typedef struct {
    const char *text;
    unsigned number;
} script_line;

typedef struct {
    const char *name; /* NULL before the first `scenario` line */
    unsigned line;
    LIST(script_line) lines;
    case_table table;
} section;

typedef struct {
    user_file file;
    bool built_in;
    const coproto_limits *limits;
    scenario_list *out;
    size_t first; /* of this script's scenarios in `out` */
    size_t spent; /* toward MAX_MEGABYTES */
    section part;
} script_reader;

static void body_free(script_body *body) {
    for (size_t i = 0; i < body->steps.count; i++) {
        free(body->steps.items[i].words);
        free(body->steps.items[i].who.items);
        free(body->steps.items[i].named.items);
    }
    free(body->steps.items);
    names_free(&body->names);
    free(body->numbers.items);
    free(body->misfit);
    free(body);
}

bool scenario_fits(const scenario *played, coproto_transport transport) {
    return (played->unfit_transports >> transport & 1) == 0 &&
           coproto_rule_applies(played->first_rule, transport);
}

bool scenario_stands_for(const scenario *stand_in, const scenario *other) {
    for (size_t i = 0; other->built_in && i < stand_in->stands_for.count; i++) {
        if (strcmp(stand_in->stands_for.items[i], other->name) == 0) {
            return true;
        }
    }
    return false;
}

void scenario_free(scenario *freed) {
    for (size_t i = 0; i < freed->stands_for.count; i++) {
        free(freed->stands_for.items[i]);
    }
    free(freed->stands_for.items);
    free(freed->name);
    free(freed->selector);
    free(freed->title);
    free(freed->file);
    free(freed->case_file);
    if (freed->body != NULL) {
        body_free(freed->body);
    }
    *freed = (scenario){0};
}

void scenario_list_free(scenario_list *list) {
    for (size_t i = 0; i < list->count; i++) {
        scenario_free(&list->items[i]);
    }
    free(list->items);
    *list = (scenario_list){0};
}

size_t script_stem_length(const char *path) {
    return strlen(path) - (has_suffix(path, SCRIPT_SUFFIX) ? strlen(SCRIPT_SUFFIX) : 0);
}

static char *selector_of(const script_reader *self, const char *name) {
    text word = {0};
    text_add_string(&word, self->built_in ? name : self->file.name);
    const char *within = self->built_in ? "" : name + script_stem_length(self->file.name);
    if (*within == '/') {
        text_printf(&word, ":%s", within + 1);
    }
    text quoted = {0};
    text_add_shell_word(&quoted, word.bytes);
    text_free(&word);
    return quoted.bytes;
}

static scenario new_scenario(const script_reader *self, const script_case *values) {
    bool is_base = strncmp(self->file.name, BUILT_IN_FOLDER, strlen(BUILT_IN_FOLDER)) == 0;
    const char *path =
        self->file.name + (self->built_in ? strlen(is_base ? BUILT_IN_FOLDER : EMBEDDED_EXTENSIONS) : 0);
    text name = {0};
    text_add(&name, path, script_stem_length(path));
    const char *parts[] = {self->part.name, values->name};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (parts[i] != NULL) {
            text_printf(&name, "/%s", parts[i]);
        }
    }
    return (scenario){
        .name = name.bytes,
        .selector = selector_of(self, name.bytes),
        .file = memory_copy(self->file.name, strlen(self->file.name)),
        .line = self->part.line,
        .case_file = values->file != NULL ? memory_copy(values->file, strlen(values->file)) : NULL,
        .case_line = values->line,
        .built_in = self->built_in,
        .rules = values->rules,
        .first_rule = values->first_rule,
    };
}

static bool spend(script_reader *self, size_t bytes, unsigned line, text *error) {
    self->spent += bytes;
    return self->spent <= MAX_MEGABYTES << 20 ||
           user_file_error(error, self->file.name, line,
                           "with its cases written out, the script is larger than %d MB", MAX_MEGABYTES);
}

static bool report_mistake(const step_reader *reader, const script_case *values, text *error) {
    user_file_error(error, reader->into->file, reader->line, "%s", text_string(&reader->cause));
    if (values->name != NULL) {
        text_printf(error, " (in case %s, %s:%u)", values->name, values->file, values->line);
    }
    return false;
}

static bool read_steps(script_reader *self, const script_case *values, step_reader *reader, text *error) {
    text line = {0};
    bool read = true;
    for (size_t i = 0; read && i < self->part.lines.count; i++) {
        const script_line *source = &self->part.lines.items[i];
        text_clear(&line);
        case_substitute(values, source->text, MAX_MEGABYTES << 20, &line);
        size_t longer = line.length > strlen(source->text) ? line.length : strlen(source->text);
        read = spend(self, longer + LINE_COST, source->number, error) &&
               (scenario_lines_add(reader, line_trim(line.bytes), source->number) ||
                report_mistake(reader, values, error));
    }
    text_free(&line);
    reader->line = self->part.line;
    return read && (scenario_lines_finish(reader) || report_mistake(reader, values, error));
}

static bool read_under(script_reader *self, const script_case *values, coproto_limits limits, text *error) {
    limits.max_players = limits.max_players > 0 ? limits.max_players : USUAL_CAPACITY;
    scenario made = new_scenario(self, values);
    step_reader reader;
    step_reader_init(&reader, &made, &limits);
    bool read = read_steps(self, values, &reader, error);
    step_reader_free(&reader);
    if (read) {
        LIST_ADD(*self->out, made);
    } else {
        scenario_free(&made);
    }
    return read;
}

/* What reads well under the standard limits has no mistake: `crowd[capacity-3]` is only unfit for a
 * relay of two. */
static bool read_case(script_reader *self, const script_case *values, text *error) {
    if (self->out->count - self->first == MAX_SCENARIOS) {
        return user_file_error(error, self->file.name, self->part.line,
                               "a script can have at most %d scenarios and cases", MAX_SCENARIOS);
    }
    text misfit = {0};
    if (read_under(self, values, *self->limits, &misfit)) {
        return true;
    }
    if (!read_under(self, values, coproto_limits_standard(), error)) {
        text_free(&misfit);
        return false;
    }
    self->out->items[self->out->count - 1].body->misfit = misfit.bytes;
    return true;
}

static bool finish_section(script_reader *self, text *error) {
    const case_table *table = &self->part.table;
    bool read = table->cases.count > 0 || read_case(self, &(script_case){0}, error);
    for (size_t i = 0; read && i < table->cases.count; i++) {
        read = read_case(self, &table->cases.items[i], error);
    }
    return read;
}

static bool start_section(script_reader *self, char *name, text *error) {
    section *part = &self->part;
    bool is_empty = part->name == NULL && part->lines.count == 0 && part->table.cases.count == 0;
    if (!is_empty && !finish_section(self, error)) {
        return false;
    }
    cases_free(&part->table);
    part->lines.count = 0;
    part->name = name;
    part->line = self->file.line;
    return case_check_name(*name != '\0' ? name : NULL, self->file.name, part->line, error);
}

static bool read_vectors(script_reader *self, char *rest, text *error) {
    case_table *table = &self->part.table;
    return cases_read_vectors(table, &self->file, rest, self->built_in, error) &&
           spend(self, table->vector_files.items[table->vector_files.count - 1].file.content.length + 1024,
                 self->file.line, error);
}

/* If the line starts with the keyword, moves past it. */
static bool take_keyword(char **line, const char *keyword) {
    return span_is((span){*line, strcspn(*line, " \t\r")}, keyword) && line_take_word(line) != NULL;
}

static bool define_rule(const script_reader *self, char *rest, text *error) {
    const char *id = line_take_word(&rest);
    const char *level = line_take_word(&rest);
    text cause = {0};
    if (*rest == '\0' || (strcmp(level, "MUST") != 0 && strcmp(level, "SHOULD") != 0)) {
        text_add_string(&cause, "write `define-rule ID MUST TEXT` or `define-rule ID SHOULD TEXT`");
    } else {
        own_rule_define(id, strcmp(level, "MUST") == 0 ? COPROTO_MUST : COPROTO_SHOULD, rest, &cause);
    }
    bool defined =
        cause.length == 0 || user_file_error(error, self->file.name, self->file.line, "%s", cause.bytes);
    text_free(&cause);
    return defined;
}

static bool sort_line(script_reader *self, char *line, text *error) {
    if (take_keyword(&line, "define-rule")) {
        return define_rule(self, line, error);
    }
    if (take_keyword(&line, "scenario")) {
        return start_section(self, line, error);
    }
    if (take_keyword(&line, "case")) {
        return spend(self, LINE_COST, self->file.line, error) &&
               cases_read_case(&self->part.table, &self->file, line, error);
    }
    if (take_keyword(&line, "vectors")) {
        return read_vectors(self, line, error);
    }
    LIST_ADD(self->part.lines, (script_line){line, self->file.line});
    return true;
}

static int by_name_then_order(const void *left, const void *right) {
    const scenario *one = *(const scenario *const *)left;
    const scenario *other = *(const scenario *const *)right;
    int order = strcmp(one->name, other->name);
    return order != 0 ? order : (one > other) - (one < other);
}

static bool check_names_differ(const scenario_list *list, size_t first, text *error) {
    size_t count = list->count - first;
    const scenario **sorted = memory_new(count * sizeof(const scenario *));
    for (size_t i = 0; i < count; i++) {
        sorted[i] = &list->items[first + i];
    }
    qsort(sorted, count, sizeof(const scenario *), by_name_then_order);
    bool differ = true;
    for (size_t i = 1; differ && i < count; i++) {
        const scenario *later = sorted[i];
        bool is_case = later->case_file != NULL;
        differ = strcmp(sorted[i - 1]->name, later->name) != 0 ||
                 user_file_error(error, is_case ? later->case_file : later->file,
                                 is_case ? later->case_line : later->line,
                                 "there is already a scenario named %s", later->name);
    }
    free(sorted);
    return differ;
}

/* Closes the file, which `is_open` says was opened without error. */
static bool read_script(script_reader *self, bool is_open, text *error) {
    self->first = self->out->count;
    self->part.line = 1;
    bool read = is_open;
    for (char *line; read && (line = user_file_next(&self->file)) != NULL;) {
        read = sort_line(self, line, error);
    }
    read = read && finish_section(self, error) && check_names_differ(self->out, self->first, error);
    while (!read && self->out->count > self->first) {
        scenario_free(&self->out->items[--self->out->count]);
    }
    cases_free(&self->part.table);
    free(self->part.lines.items);
    user_file_close(&self->file);
    return read;
}

bool script_read_file(const char *path, const coproto_limits *limits, scenario_list *out, text *error) {
    script_reader self = {.limits = limits, .out = out};
    return read_script(&self, user_file_open(&self.file, path, error), error);
}

bool script_read_text(const char *file, const char *bytes, size_t length, const coproto_limits *limits,
                      scenario_list *out, text *error) {
    script_reader self = {.limits = limits, .out = out};
    return read_script(&self, user_file_open_text(&self.file, file, bytes, length, error), error);
}

bool script_read_built_in(const coproto_limits *limits, scenario_list *out, text *error) {
    size_t first = out->count;
    for (const embedded_file *file = EMBEDDED_FILES; file->path != NULL; file++) {
        script_reader self = {.built_in = true, .limits = limits, .out = out};
        if (has_suffix(file->path, SCRIPT_SUFFIX) && embedded_is_in_use(file) &&
            !read_script(&self, user_file_open_text(&self.file, file->path, file->bytes, file->length, error),
                         error)) {
            return false;
        }
    }
    return check_names_differ(out, first, error);
}
