#include "cli/command_files.h"

#include "capture/capture.h"
#include "script/script.h"
#include "support/output_file.h"
#include "system/files.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    command_file named;
    bool is_stored; /* it is a regular file, and `found` describes it */
    file_facts found;
    char *destination; /* of an output that is not written to directly */
} located_file;

void command_files_add(command_files *files, file_role role, const char *label, const char *path) {
    if (path != NULL) {
        LIST_ADD(*files, (command_file){role, label, path});
    }
}

static bool is_output(file_role role) {
    return role >= FILE_NEW_LIST;
}

static bool refuse_for_errno(const command_file *file, text *error) {
    text_printf(error, "%s: cannot write there for %s: %s", file->path, file->label, strerror(errno));
    return false;
}

static bool make_folders(const command_file *file, text *error) {
    bool is_folder = file->role == FILE_FOLDER && *file->path != '\0';
    char *path = string_printf("%s%s", file->path, is_folder ? "/any-file" : "");
    bool made =
        output_file_make_folders(path) && (file->role != FILE_FOLDER || output_file_is_writable(path));
    free(path);
    return made || refuse_for_errno(file, error);
}

static located_file locate(command_file named) {
    located_file file = {.named = named};
    file.is_stored = file_look_up(named.path, &file.found) && file.found.kind == KIND_REGULAR;
    file.destination = is_output(named.role) ? output_file_destination(named.path) : NULL;
    return file;
}

static bool would_replace(const located_file *output, const located_file *other) {
    bool both_replace = output->destination != NULL && other->destination != NULL;
    if (output == other || (output->named.role == FILE_NEW_LIST && other->named.role == FILE_OLD_LIST) ||
        (is_output(other->named.role) && output->destination == NULL && other->destination == NULL)) {
        return false;
    }
    if (output->is_stored && other->is_stored) {
        return file_is_same(&output->found, &other->found);
    }
    return both_replace && strcmp(output->destination, other->destination) == 0;
}

/* One with a mistake in it is known by its name alone. */
static bool is_script(const char *path) {
    coproto_limits limits = coproto_limits_standard();
    scenario_list scenarios = {0};
    text mistake = {0};
    bool found = script_stem_length(path) < strlen(path) ||
                 (script_read_file(path, &limits, &scenarios, &mistake) && scenarios.count > 0);
    scenario_list_free(&scenarios);
    text_free(&mistake);
    return found;
}

/* What the file is, if the output must not replace it; else NULL. */
static const char *protected_content(const located_file *output) {
    file_role role = output->named.role;
    if (output->is_stored && role == FILE_NEW) {
        return "a file that exists";
    }
    if (!output->is_stored || output->found.size == 0) {
        return NULL;
    }
    switch (capture_kind_of(output->named.path)) {
    case CAPTURE_SAVED:
        return role == FILE_SAVED || role == FILE_RECORDING ? NULL : "a capture";
    case CAPTURE_RECORDED:
        return role == FILE_RECORDING ? NULL : "a capture";
    case CAPTURE_PCAP:
        return "a capture";
    case CAPTURE_GZIP:
        return "a gzip file, which may hold a capture";
    case CAPTURE_NONE:
        break;
    }
    return is_script(output->destination != NULL ? output->destination : output->named.path) ? "a script"
                                                                                             : NULL;
}

static bool check_output(const located_file *output, const located_file *all, size_t count, text *error) {
    const command_file *named = &output->named;
    for (const located_file *other = all; other < all + count; other++) {
        if (would_replace(output, other)) {
            text_printf(error,
                        is_output(other->named.role)
                            ? "%s: %s would replace the output of %s (%s)"
                            : "%s: %s would replace an input of this command (%s %s)",
                        named->path, named->label, other->named.label, other->named.path);
            return false;
        }
    }
    const char *content = protected_content(output);
    if (content != NULL) {
        text_printf(error, "%s: %s would replace %s; choose another name, or remove the file first",
                    named->path, named->label, content);
        return false;
    }
    /* The many saved captures share one folder, which has been tried. */
    bool is_tried = named->role == FILE_SAVED && !output->is_stored && output->destination != NULL;
    return is_tried || output_file_is_writable(named->path) || refuse_for_errno(named, error);
}

bool command_files_prepare(command_files *files, text *error) {
    bool ready = true;
    for (size_t i = 0; ready && i < files->count; i++) {
        ready = !is_output(files->items[i].role) || make_folders(&files->items[i], error);
    }
    located_file *all = memory_new(files->count * sizeof *all);
    for (size_t i = 0; i < files->count; i++) {
        all[i] = locate(files->items[i]);
    }
    for (size_t i = 0; ready && i < files->count; i++) {
        file_role role = all[i].named.role;
        ready = !is_output(role) || role == FILE_FOLDER || check_output(&all[i], all, files->count, error);
    }
    for (size_t i = 0; i < files->count; i++) {
        free(all[i].destination);
    }
    free(all);
    command_files_free(files);
    return ready;
}

void command_files_free(command_files *files) {
    free(files->items);
    *files = (command_files){0};
}
