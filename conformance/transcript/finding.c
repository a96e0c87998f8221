#include "transcript/finding.h"

#include <stdlib.h>
#include <string.h>

finding finding_copy(const finding *original) {
    finding copy = *original;
    copy.message = memory_copy(original->message, strlen(original->message));
    copy.expected = memory_copy(original->expected, strlen(original->expected));
    copy.actual = memory_copy(original->actual, strlen(original->actual));
    return copy;
}

void finding_free(finding *found) {
    free(found->message);
    free(found->expected);
    free(found->actual);
}

const finding *finding_list_first_must(const finding_list *list) {
    const finding *first = NULL;
    for (size_t i = 0; i < list->count; i++) {
        const finding *each = &list->items[i];
        if (coproto_rule_level(each->rule) == COPROTO_MUST && (first == NULL || each->time < first->time)) {
            first = each;
        }
    }
    return first;
}

const finding *finding_list_under(const finding_list *list, coproto_rule rule) {
    for (size_t i = 0; i < list->count; i++) {
        if (list->items[i].rule == rule) {
            return &list->items[i];
        }
    }
    return NULL;
}

void finding_list_free(finding_list *list) {
    for (size_t i = 0; i < list->count; i++) {
        finding_free(&list->items[i]);
    }
    free(list->items);
    *list = (finding_list){0};
}
