#include "script/names.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const char *const RESERVED[] = {
    "title", "rules",    "fresh",  "scenario", "case",  "vectors", "join",    "open",  "attempt",
    "dial",  "from",     "close",  "reset",    "stall", "resume",  "sort",    "drip",  "straddle",
    "burst", "together", "repeat", "wait",     "end",   "closed",  "require", "shown", "alive",
    "sent",  "highest",  "lowest", "host",     "n",     "i",       "k",
};

/* Which member of the group the name is, from 1, or 0. */
static size_t member_number(const client_name *group, span name) {
    size_t stem = strlen(group->name);
    if (name.length <= stem || memcmp(name.start, group->name, stem) != 0 || name.start[stem] == '0') {
        return 0;
    }
    size_t number = 0;
    for (size_t i = stem; i < name.length; i++) {
        number = number * 10 + (size_t)(name.start[i] - '0');
        if (!isdigit((unsigned char)name.start[i]) || number > group->count) {
            return 0;
        }
    }
    return number;
}

client_name *names_find(const name_table *table, span name, client_range *range) {
    for (size_t i = 0; i < table->entries.count; i++) {
        client_name *entry = &table->entries.items[i];
        if (span_is(name, entry->name)) {
            *range = (client_range){.first = entry->first, .count = entry->count};
            return entry;
        }
        size_t number = entry->is_group ? member_number(entry, name) : 0;
        if (number > 0) {
            *range = (client_range){.first = entry->first + number - 1, .count = 1};
            return entry;
        }
    }
    return NULL;
}

static bool check_spelling(const client_name *wanted, text *cause) {
    const char *name = wanted->name;
    size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_");
    if (!islower((unsigned char)name[0]) || name[length] != '\0' || length > NAMES_MAX_LENGTH) {
        return refuse(cause, "`%s` is no client name: use a letter, then a-z, 0-9 and _, up to %d in all",
                      name, NAMES_MAX_LENGTH);
    }
    for (size_t i = 0; i < COUNT_OF(RESERVED); i++) {
        if (strcmp(name, RESERVED[i]) == 0) {
            return refuse(cause, "`%s` is a word of the language, and cannot name a client", name);
        }
    }
    if (wanted->is_group && isdigit((unsigned char)name[length - 1])) {
        return refuse(cause, "the name of the group `%s` cannot end in a digit", name);
    }
    return true;
}

static bool check_unused(const name_table *table, const client_name *wanted, text *cause) {
    client_range range;
    if (names_find(table, span_of(wanted->name), &range) != NULL) {
        return refuse(cause, "`%s` already names a connection", wanted->name);
    }
    for (size_t i = 0; wanted->is_group && i < table->entries.count; i++) {
        const char *other = table->entries.items[i].name;
        if (member_number(wanted, span_of(other)) > 0) {
            return refuse(cause, "`%s` already names a connection", other);
        }
    }
    return true;
}

bool names_check_new(const name_table *table, const char *name, text *cause) {
    client_name wanted = {.name = (char *)name};
    return check_spelling(&wanted, cause) && check_unused(table, &wanted, cause);
}

bool names_add(name_table *table, client_name wanted, client_range *range, text *cause) {
    if (table->entries.count == NAMES_MAX) {
        return refuse(cause, "a scenario can have at most %d names", NAMES_MAX);
    }
    if (!check_spelling(&wanted, cause) || !check_unused(table, &wanted, cause)) {
        return false;
    }
    wanted.name = memory_copy(wanted.name, strlen(wanted.name));
    wanted.first = table->slot_count;
    table->slot_count += wanted.count;
    LIST_ADD(table->entries, wanted);
    *range = (client_range){.first = wanted.first, .count = wanted.count, .is_new = true};
    return true;
}

char *names_of_slot(const name_table *table, size_t slot) {
    const client_name *entry = table->entries.items;
    while (slot >= entry->first + entry->count) {
        entry++;
    }
    return entry->is_group ? string_printf("%s%zu", entry->name, slot - entry->first + 1)
                           : memory_copy(entry->name, strlen(entry->name));
}

client_pick names_pick(span name) {
    if (span_is(name, "lowest")) {
        return PICK_LOWEST;
    }
    if (span_is(name, "highest")) {
        return PICK_HIGHEST;
    }
    return span_is(name, "host") ? PICK_HOST : PICK_SLOTS;
}

void names_free(name_table *table) {
    for (size_t i = 0; i < table->entries.count; i++) {
        free(table->entries.items[i].name);
    }
    free(table->entries.items);
}
