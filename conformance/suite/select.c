#include "suite/select.h"

#include "script/words.h"
#include "suite/generated.h"
#include "suite/own_types.h"
#include "support/extension_names.h"
#include "support/transport_names.h"
#include "support/user_file.h"
#include "system/files.h"
#include "system/program.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const coproto_limits *limits;
    text *error;
    scenario_list built_in; /* read when first needed */
    bool *picked;           /* by built-in scenario */
    scenario_list own;      /* from the user's scripts */
    size_t scripts_read;
} selection;

/* Whether the selector is the name, a leading part of it up to a slash, or a glob for either. */
static bool selects(const char *selector, const char *name) {
    size_t length = strlen(selector) - (has_suffix(selector, "/") ? 1 : 0);
    return (strncmp(selector, name, length) == 0 && (name[length] == '\0' || name[length] == '/')) ||
           glob_matches(selector, name);
}

static bool is_among(const scenario *items, size_t count, const char *name) {
    for (size_t i = 0; i < count; i++) {
        if (strcmp(items[i].name, name) == 0) {
            return true;
        }
    }
    return false;
}

/* `part` selects among the names after the file's own; NULL picks them all. */
static bool pick_script(selection *self, const char *path, const char *part) {
    scenario_list read = {0};
    bool is_read = script_read_file(path, self->limits, &read, self->error);
    size_t earlier = self->own.count;
    bool found = false;
    for (size_t i = 0; i < read.count; i++) {
        const char *tail = read.items[i].name + script_stem_length(path);
        bool wanted = part == NULL || (*tail == '/' && selects(part, tail + 1));
        found |= wanted;
        if (wanted && !is_among(self->own.items, earlier, read.items[i].name)) {
            LIST_ADD(self->own, read.items[i]);
            read.items[i] = (scenario){0};
        }
    }
    scenario_list_free(&read);
    self->scripts_read++;
    return is_read && (found || user_file_error(self->error, path, 0, "it has no scenario `%s`", part));
}

static bool pick_part(selection *self, const char *selector, const char *colon) {
    char *path = memory_copy(selector, (size_t)(colon - selector));
    bool picked = pick_script(self, path, colon + 1);
    free(path);
    return picked;
}

static bool pick_folder(selection *self, const char *folder);

typedef struct {
    selection *self;
    const char *folder;
    bool picked;
} folder_search;

/* Links to folders are not followed, since they can loop. */
static void pick_entry(const char *name, void *user) {
    folder_search *search = user;
    bool has_separator = path_folder_length(search->folder) == strlen(search->folder);
    char *path = string_printf("%s%s%s", search->folder, has_separator ? "" : "/", name);
    file_facts found;
    if (file_look_up_link(path, &found) && found.kind == KIND_FOLDER) {
        search->picked = search->picked && pick_folder(search->self, path);
    } else if (has_suffix(name, ".session")) {
        search->picked = search->picked && pick_script(search->self, path, NULL);
    }
    free(path);
}

static bool pick_folder(selection *self, const char *folder) {
    folder_search search = {self, folder, true};
    return folder_visit(folder, pick_entry, &search)
               ? search.picked
               : user_file_error(self->error, folder, 0, "%s", strerror(errno));
}

static bool pick_path(selection *self, const char *path) {
    file_facts found;
    if (!file_look_up(path, &found)) {
        return refuse(self->error, "`%s` selects no scenario; `relaycheck list` shows them all", path);
    }
    if (found.kind != KIND_FOLDER) {
        return pick_script(self, path, NULL);
    }
    size_t before = self->scripts_read;
    return pick_folder(self, path) &&
           (self->scripts_read > before ||
            user_file_error(self->error, path, 0, "the folder has no .session files"));
}

static bool read_built_in(selection *self) {
    if (self->picked != NULL) {
        return true;
    }
    bool read = script_read_built_in(self->limits, &self->built_in, self->error);
    for (unsigned number = 0; number < kinds_count(); number++) {
        LIST_ADD(self->built_in, generated_outline(number));
    }
    read = read && own_types_read(self->limits, &self->built_in, self->error);
    self->picked = memory_new(self->built_in.count * sizeof *self->picked);
    return read;
}

/* Returns whether the selector names any. `fits` tells whether one of those fits the transport. */
static bool pick_built_in(selection *self, const char *selector, bool *fits) {
    coproto_transport transport = self->limits->transport;
    coproto_rule rule = coproto_rule_in_force(coproto_rule_find(selector));
    bool found = false;
    for (size_t i = 0; i < self->built_in.count; i++) {
        const scenario *candidate = &self->built_in.items[i];
        if (rule != COPROTO_RULE_NONE ? rule_set_has(&candidate->rules, rule)
                                      : selects(selector, candidate->name)) {
            found = true;
            bool is_fit = scenario_fits(candidate, transport) && coproto_rule_applies(rule, transport);
            self->picked[i] |= is_fit;
            *fits |= is_fit;
        }
    }
    return found;
}

static bool pick(selection *self, const char *selector) {
    if (has_suffix(selector, ".session")) {
        return pick_script(self, selector, NULL);
    }
    const char *suffix = strstr(selector, ".session:");
    if (suffix != NULL) {
        return pick_part(self, selector, strchr(suffix, ':'));
    }
    coproto_rule rule = coproto_rule_find(selector);
    if ((rule != COPROTO_RULE_NONE && !extension_allows_rule(&rule, self->error)) || !read_built_in(self)) {
        return false;
    }
    bool fits = false;
    if (!pick_built_in(self, selector, &fits)) {
        return pick_path(self, selector);
    }
    return fits || refuse(self->error, "`%s` selects only scenarios that need --transport %s", selector,
                          transport_name(self->limits->transport == COPROTO_STREAM ? COPROTO_MESSAGES
                                                                                   : COPROTO_STREAM));
}

/* Moves the scenarios that `wanted` marks, or with NULL, all of them. */
static void hand_over(scenario_list *from, const bool *wanted, scenario_list *out) {
    for (size_t i = 0; i < from->count; i++) {
        if (wanted == NULL || wanted[i]) {
            LIST_ADD(*out, from->items[i]);
            from->items[i] = (scenario){0};
        }
    }
}

bool suite_select(char *const *selectors, size_t count, const coproto_limits *limits, scenario_list *out,
                  text *error) {
    selection self = {.limits = limits, .error = error};
    bool picked = count > 0 || pick(&self, "*");
    for (size_t i = 0; picked && i < count; i++) {
        picked = pick(&self, selectors[i]);
    }
    if (picked) {
        hand_over(&self.built_in, self.picked, out);
        hand_over(&self.own, NULL, out);
    }
    scenario_list_free(&self.built_in);
    scenario_list_free(&self.own);
    free(self.picked);
    return picked;
}
