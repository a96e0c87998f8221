#include "run/capture_paths.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Leaves room in a file's name for a number and the ending. */
enum { LONGEST_STEM = 240 };

/* GitHub leaves a file out of an artifact if its name starts with a dot, and refuses these characters. */
static char *stem_of(const char *name) {
    name += *name == '.' ? strspn(name, "./") : 0;
    size_t length = strnlen(name, LONGEST_STEM);
    while (length > 0 && (name[length] & 0xC0) == 0x80) {
        length--;
    }
    char *stem = length > 0 ? memory_copy(name, length) : string_printf("case");
    for (char *refused = stem; (refused = strpbrk(refused, "/\\\":<>|*?\r\n")) != NULL;) {
        *refused = '_';
    }
    return stem;
}

/* Some file systems take capitals and small letters for the same. */
static bool is_taken(const capture_paths *paths, const char *path) {
    for (size_t i = 0; i < paths->count; i++) {
        if (strcasecmp(paths->items[i], path) == 0) {
            return true;
        }
    }
    return false;
}

capture_paths capture_paths_in(const char *folder, const scenario_list *scenarios) {
    capture_paths paths = {0};
    for (size_t i = 0; folder != NULL && i < scenarios->count; i++) {
        char *stem = stem_of(scenarios->items[i].name);
        char *path = string_printf("%s/%s.jsonl", folder, stem);
        for (unsigned number = 2; is_taken(&paths, path); number++) {
            free(path);
            path = string_printf("%s/%s_%u.jsonl", folder, stem, number);
        }
        LIST_ADD(paths, path);
        free(stem);
    }
    return paths;
}

void capture_paths_free(capture_paths *paths) {
    for (size_t i = 0; i < paths->count; i++) {
        free(paths->items[i]);
    }
    free(paths->items);
}
