#include "support/output_file.h"

#include "support/memory.h"
#include "system/files.h"
#include "system/program.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <uv.h>

enum { MOST_LINKS = 40 };

static int folder_length(const char *path) {
    return (int)path_folder_length(path);
}

static char *with_real_folder(const char *path) {
    char *folder = string_printf("%.*s.", folder_length(path), path);
    char *real = file_real_path(folder);
    char *whole =
        real != NULL ? string_printf("%s/%s", real, path + folder_length(path)) : string_printf("%s", path);
    free(folder);
    free(real);
    return whole;
}

/* Our own standard output or error, if the path names that. */
static FILE *standard_stream_at(const char *path) {
    FILE *const streams[] = {stdout, stderr};
    file_facts named;
    file_facts opened;
    for (size_t i = 0; i < 2 && file_look_up(path, &named); i++) {
        if (named.kind != KIND_DEVICE && file_look_up_stream(streams[i], &opened) &&
            file_is_same(&named, &opened)) {
            return streams[i];
        }
    }
    return NULL;
}

char *output_file_destination(const char *path) {
    file_facts found;
    if ((file_look_up(path, &found) ? found.kind != KIND_REGULAR : errno != ENOENT) || *path == '\0' ||
        standard_stream_at(path) != NULL) {
        return NULL;
    }
    char *place = with_real_folder(path);
    for (int links = 0; links < MOST_LINKS; links++) {
        char *link = file_link_target(place);
        if (link == NULL) {
            return place;
        }
        /* Such a link, as /dev/fd/3 is, stands for an open descriptor and not for a name. */
        bool is_descriptor = strncmp(place, "/proc/", strlen("/proc/")) == 0;
        char *next = string_printf("%.*s%s", path_is_absolute(link) ? 0 : folder_length(place), place, link);
        free(link);
        free(place);
        place = with_real_folder(next);
        free(next);
        if (is_descriptor) {
            break;
        }
    }
    free(place);
    return NULL;
}

/* The caller frees *name, even if there is no stream. */
static FILE *open_draft(const char *destination, char **name) {
    static atomic_uint drafts;
    for (;; free(*name)) {
        *name = string_printf("%.*srelaycheck-%d-%u.draft", folder_length(destination), destination,
                              (int)uv_os_getpid(), atomic_fetch_add(&drafts, 1));
        FILE *draft = file_create(*name);
        if (draft != NULL || errno != EEXIST) {
            return draft;
        }
    }
}

static bool write_and_close(FILE *out, output_writer *writer, const void *content) {
    writer(out, content);
    bool written = ferror(out) == 0;
    return fclose(out) == 0 && written;
}

typedef bool file_mover(const char *from, const char *to);

/* Signals wait meanwhile, so that none leaves the draft behind. */
static bool write_through_draft(const char *destination, file_mover *move, output_writer *writer,
                                const void *content) {
    program_hold_signals();
    char *name = NULL;
    FILE *draft = open_draft(destination, &name);
    file_facts old;
    if (draft != NULL && file_look_up(destination, &old)) {
        file_set_permissions(draft, old.permissions);
    }
    bool written = draft != NULL && write_and_close(draft, writer, content) && move(name, destination);
    int failure = errno;
    if (draft != NULL && !written) {
        remove(name);
    }
    free(name);
    program_release_signals();
    errno = failure;
    return written;
}

static bool write_directly(const char *path, output_writer *writer, const void *content) {
    FILE *standard = standard_stream_at(path);
    fflush(stdout);
    if (standard != NULL) {
        writer(standard, content);
        return fflush(standard) == 0 && ferror(standard) == 0;
    }
    FILE *out = fopen(path, "wb");
    return out != NULL && write_and_close(out, writer, content);
}

bool output_file_write(const char *path, output_writer *writer, const void *content) {
    char *destination = output_file_destination(path);
    if (destination == NULL) {
        return write_directly(path, writer, content);
    }
    bool written = write_through_draft(destination, file_move, writer, content);
    /* A file may be writable though its folder is not, or be mounted alone into a container. */
    bool is_fixed = !written && (errno == EACCES || errno == EPERM || errno == EROFS || errno == EBUSY);
    free(destination);
    return is_fixed ? write_directly(path, writer, content) : written;
}

static void write_text(FILE *out, const void *content) {
    fputs(text_string(content), out);
}

bool output_file_write_new(const char *path, const text *content) {
    return write_through_draft(path, file_move_to_new, write_text, content);
}

bool output_file_is_writable(const char *path) {
    file_facts found;
    if (file_look_up(path, &found)) {
        errno = EISDIR;
        return found.kind != KIND_FOLDER && (standard_stream_at(path) != NULL || file_may_be_written(path));
    }
    char *destination = output_file_destination(path);
    char *name = NULL;
    FILE *draft = destination != NULL ? open_draft(destination, &name) : NULL;
    bool writable = draft != NULL && fclose(draft) == 0;
    writable = draft != NULL && remove(name) == 0 && writable;
    free(name);
    free(destination);
    return writable;
}

bool output_file_make_folders(const char *path) {
    char *folder = string_printf("%.*s", folder_length(path), path);
    bool made = *folder == '\0' || file_exists(folder);
    if (!made) {
        folder[strlen(folder) - 1] = '\0';
        made = output_file_make_folders(folder) &&
               (file_exists(folder) || folder_make(folder) || errno == EEXIST);
    }
    free(folder);
    return made;
}
