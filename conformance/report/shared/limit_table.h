/* A relay's limits as rows, under the names that a profile gives them. */
#ifndef REPORT_SHARED_LIMIT_TABLE_H
#define REPORT_SHARED_LIMIT_TABLE_H

#include <coproto/limits.h>

typedef enum { LIMIT_SECONDS, LIMIT_NUMBER, LIMIT_SWITCH } limit_unit;

typedef struct {
    const char *name;
    limit_unit unit;
    double value, standard;
} limit_row;

/* The capacity is no row: the protocol sets none, so none is unusual. */
typedef struct {
    limit_row rows[7];
} limit_table;

limit_table limit_table_of(const coproto_limits *limits);
bool limit_table_is_standard(const limit_table *table);

#endif
