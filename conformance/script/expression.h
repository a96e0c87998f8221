/* The arithmetic of scripts. The reader tries each expression out, and the driver evaluates it. */
#ifndef SCRIPT_EXPRESSION_H
#define SCRIPT_EXPRESSION_H

#include "script/words.h"

#include <coproto/limits.h>

enum { EXPRESSION_MAX_COUNT = 1000000, EXPRESSION_MAX_HOURS = 24 };

typedef struct {
    const coproto_limits *limits;
    /* Gives the value of `$name`, or says why it has none. NULL if there are no variables. */
    bool (*lookup)(void *user, span name, double *value, text *cause);
    void *user;
    text *cause;            /* gets the reason for a failure */
    bool trial;             /* variables have stand-in values, so what depends on them is not checked */
    size_t times_round;     /* $k, or 0 outside $(times) */
    uint32_t client_number; /* for `$client` in $(hello) */
    bool used_capacity;
} value_scope;

bool expression_value(value_scope *scope, span source, double *value);
/* Rounds down. */
bool expression_count(value_scope *scope, span source, size_t most, size_t *count);
bool expression_duration(value_scope *scope, span source, coproto_time *duration);

/* False if `sign` is none of == != < <= > >=. */
bool expression_compare(double left, const char *sign, double right, bool *holds);

#endif
