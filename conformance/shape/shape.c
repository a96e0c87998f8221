#include "shape/shape.h"

#include <stdlib.h>
#include <string.h>

static void free_all(const shape_list *list) {
    for (size_t i = 0; i < list->count; i++) {
        shape_free(list->items[i]);
    }
    free(list->items);
}

void shape_free(shape *freed) {
    if (freed == NULL) {
        return;
    }
    for (size_t i = 0; i < freed->members.count; i++) {
        shape_free(freed->members.items[i].value);
    }
    free(freed->members.items);
    free_all(&freed->all_of);
    free_all(&freed->any_of);
    shape_free(freed->items);
    shape_free(freed->condition);
    shape_free(freed->if_met);
    shape_free(freed->if_unmet);
    regex_free(&freed->pattern);
    free(freed->parts.items);
    free(freed);
}

void shape_forget_member(shape *changed, const char *name) {
    for (size_t i = 0; i < changed->parts.count; i++) {
        shape *part = changed->parts.items[i];
        size_t kept = 0;
        for (size_t k = 0; k < part->members.count; k++) {
            if (strcmp(part->members.items[k].name, name) == 0) {
                shape_free(part->members.items[k].value);
            } else {
                part->members.items[kept++] = part->members.items[k];
            }
        }
        part->members.count = kept;
    }
}

unsigned shape_kinds(const shape *wanted) {
    unsigned kinds = wanted->any_of.count > 0 ? 0 : KIND_ANY;
    for (size_t i = 0; i < wanted->any_of.count; i++) {
        kinds |= shape_kinds(wanted->any_of.items[i]);
    }
    for (size_t i = 0; i < wanted->all_of.count; i++) {
        kinds &= shape_kinds(wanted->all_of.items[i]);
    }
    return kinds & wanted->kinds;
}

const shape *shape_of_member(const shape *wanted, const char *name) {
    for (size_t i = 0; wanted != NULL && i < wanted->parts.count; i++) {
        const shape *part = wanted->parts.items[i];
        for (size_t k = 0; k < part->members.count; k++) {
            if (strcmp(part->members.items[k].name, name) == 0) {
                return part->members.items[k].value;
            }
        }
    }
    return NULL;
}

const shape *shape_of_items(const shape *wanted) {
    for (size_t i = 0; wanted != NULL && i < wanted->parts.count; i++) {
        if (wanted->parts.items[i]->items != NULL) {
            return wanted->parts.items[i]->items;
        }
    }
    return NULL;
}
