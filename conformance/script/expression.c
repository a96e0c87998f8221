#include "script/expression.h"

#include "support/memory.h"
#include "support/user_file.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_DEPTH = 32 };

typedef struct {
    value_scope *scope;
    span source;
    const char *cursor;
    unsigned depth;
    bool guessed; /* a stand-in value went into the result */
} evaluation;

static bool read_sum(evaluation *self, double *value);

/* The next byte that is no blank, or NUL at the end. */
static char peek(evaluation *self) {
    const char *end = self->source.start + self->source.length;
    while (self->cursor < end && is_blank(*self->cursor)) {
        self->cursor++;
    }
    return (char)(self->cursor < end ? *self->cursor : '\0');
}

static bool take(evaluation *self, char sign) {
    if (peek(self) != sign) {
        return false;
    }
    self->cursor++;
    return true;
}

static bool malformed(evaluation *self, const char *why) {
    return refuse(self->scope->cause, "bad expression `%.*s`: %s", SPAN_ARGUMENTS(self->source), why);
}

static bool read_number(evaluation *self, double *value) {
    char *end = NULL;
    *value = strtod(self->cursor, &end);
    span unit = name_at(end);
    self->cursor = end + unit.length;
    if (span_is(unit, "ms")) {
        *value /= 1000;
        return true;
    }
    return unit.length == 0 || span_is(unit, "s") || malformed(self, "the units are s and ms");
}

static double seconds(coproto_time duration) {
    return (double)duration / COPROTO_SECOND;
}

static bool read_limit(evaluation *self, double *value) {
    const coproto_limits *limits = self->scope->limits;
    const struct {
        const char *name;
        double value;
    } known[] = {
        {"capacity", limits->max_players},
        {"rate", limits->packet_rate},
        {"attempts", limits->attempts_per_window},
        {"handshake", seconds(limits->handshake_timeout)},
        {"idle", seconds(limits->idle_timeout)},
        {"window", seconds(limits->attempt_window)},
        {"legacy", limits->legacy_activation},
        {"radius", coproto_interest_radius(limits)},
        {"scale", coproto_interest_radius(limits) / COPROTO_INTEREST_RADIUS},
    };
    span name = name_at(self->cursor);
    self->cursor += name.length;
    self->scope->used_capacity |= span_is(name, "capacity");
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        if (span_is(name, known[i].name)) {
            *value = known[i].value;
            return true;
        }
    }
    return refuse(self->scope->cause,
                  "unknown limit `%.*s`; there are capacity, rate, attempts, handshake, idle, window, "
                  "legacy, radius and scale",
                  SPAN_ARGUMENTS(name));
}

static bool read_variable(evaluation *self, double *value) {
    value_scope *scope = self->scope;
    span name;
    const char *end = variable_at(self->cursor, &name);
    if (end == NULL || scope->lookup == NULL) {
        return malformed(self, "`$` needs the name of a variable");
    }
    self->cursor = end;
    self->guessed |= scope->trial;
    if (span_is(name, "k")) {
        *value = (double)scope->times_round;
        return scope->times_round > 0 || refuse(scope->cause, "`$k` has a value only inside `$(times ...)`");
    }
    return scope->lookup(scope->user, name, value, scope->cause);
}

static bool read_bracket(evaluation *self, double *value) {
    if (++self->depth > MAX_DEPTH) {
        return refuse(self->scope->cause, "brackets are nested more than %d deep", MAX_DEPTH);
    }
    bool read = read_sum(self, value) && (take(self, ')') || malformed(self, "a `)` is missing"));
    self->depth--;
    return read;
}

static bool read_operand(evaluation *self, double *value) {
    char first = peek(self);
    if (first == '$' && self->cursor[1] == '(') {
        self->cursor++;
    }
    if (take(self, '(')) {
        return read_bracket(self, value);
    }
    if (first == '$') {
        return read_variable(self, value);
    }
    if (isdigit((unsigned char)first)) {
        return read_number(self, value);
    }
    return isalpha((unsigned char)first) ? read_limit(self, value) : malformed(self, "a value is missing");
}

static bool read_signed(evaluation *self, double *value) {
    bool negative = take(self, '-');
    if (!read_operand(self, value)) {
        return false;
    }
    *value = negative ? 0 - *value : *value;
    return true;
}

static bool read_product(evaluation *self, double *value) {
    bool read = read_signed(self, value);
    while (read && (peek(self) == '*' || peek(self) == '/')) {
        bool divides = *self->cursor++ == '/';
        double right = 1;
        read = read_signed(self, &right);
        if (divides) {
            *value = right != 0 ? *value / right : (double)NAN;
        } else {
            *value *= right;
        }
    }
    return read;
}

static bool read_sum(evaluation *self, double *value) {
    bool read = read_product(self, value);
    while (read && (peek(self) == '+' || peek(self) == '-')) {
        bool subtracts = *self->cursor++ == '-';
        double right = 0;
        read = read_product(self, &right);
        *value += subtracts ? -right : right;
    }
    return read;
}

static bool evaluate(value_scope *scope, span source, double *value, bool *guessed) {
    evaluation self = {.scope = scope, .source = source, .cursor = source.start};
    *value = 0;
    if (!read_sum(&self, value)) {
        return false;
    }
    if (peek(&self) != '\0') {
        return malformed(&self, "one of + - * / is missing");
    }
    *guessed = self.guessed;
    if (!isfinite(*value)) {
        *value = 0;
        return self.guessed || malformed(&self, "it has no finite value");
    }
    return true;
}

bool expression_value(value_scope *scope, span source, double *value) {
    bool guessed = false;
    return evaluate(scope, source, value, &guessed);
}

bool expression_count(value_scope *scope, span source, size_t most, size_t *count) {
    double value = 0;
    bool guessed = false;
    if (!evaluate(scope, source, &value, &guessed)) {
        return false;
    }
    /* The nudge keeps 0.29*100 from becoming 28. */
    value = floor(value + 1e-6);
    bool fits = value >= 0 && value <= (double)most;
    *count = fits ? (size_t)value : 0;
    return fits || guessed ||
           refuse(scope->cause, "`%.*s` is not a count from 0 to %zu", SPAN_ARGUMENTS(source), most);
}

bool expression_duration(value_scope *scope, span source, coproto_time *duration) {
    double value = 0;
    bool guessed = false;
    if (!evaluate(scope, source, &value, &guessed)) {
        return false;
    }
    bool fits = value >= 0 && value <= EXPRESSION_MAX_HOURS * 3600;
    *duration = fits ? llround(value * COPROTO_SECOND) : 0;
    return fits || guessed ||
           refuse(scope->cause, "`%.*s` is not a duration from 0 to %d hours", SPAN_ARGUMENTS(source),
                  EXPRESSION_MAX_HOURS);
}

bool expression_compare(double left, const char *sign, double right, bool *holds) {
    const struct {
        const char *sign;
        bool holds;
    } comparisons[] = {{"==", left == right}, {"!=", left != right}, {"<", left < right},
                       {"<=", left <= right}, {">", left > right},   {">=", left >= right}};
    for (size_t i = 0; i < COUNT_OF(comparisons); i++) {
        if (strcmp(sign, comparisons[i].sign) == 0) {
            *holds = comparisons[i].holds;
            return true;
        }
    }
    return false;
}
