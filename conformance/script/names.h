/* The names of a scenario's clients. Each stands for a slot, which the driver binds to a connection. */
#ifndef SCRIPT_NAMES_H
#define SCRIPT_NAMES_H

#include "script/words.h"
#include "support/memory.h"

enum { NAMES_MAX = 1000, NAMES_MAX_LENGTH = 40, NAMES_MAX_GROUP = 100000 };

typedef enum { PICK_SLOTS, PICK_LOWEST, PICK_HIGHEST, PICK_HOST } client_pick;

/* What one word of a step's WHO stands for. */
typedef struct {
    client_pick pick;
    size_t first, count; /* slots */
    bool is_new;         /* this step names them first */
} client_range;

typedef LIST(client_range) range_list;

typedef struct {
    char *name;
    size_t first, count;
    bool is_group;
    bool is_alias; /* given by `sort` or `straddle` */
} client_name;

typedef struct {
    LIST(client_name) entries;
    size_t slot_count;
} name_table;

/* Finds a name, a group or a group's member, such as crowd2. NULL if there is none. */
client_name *names_find(const name_table *table, span name, client_range *range);
/* Whether a client could be given the name. */
bool names_check_new(const name_table *table, const char *name, text *cause);
/* Adds a copy of `wanted`, in new slots. */
bool names_add(name_table *table, client_name wanted, client_range *range, text *cause);
/* The name of one slot; the caller frees it. */
char *names_of_slot(const name_table *table, size_t slot);
/* What `$name` picks; PICK_SLOTS unless it is lowest, highest or host. */
client_pick names_pick(span name);
void names_free(name_table *table);

#endif
