#include "support/output_file.h"

#include "support/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_LINKS = 40 };

/* With its last slash. */
static int folder_length(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash != NULL ? (int)(slash - path) + 1 : 0;
}

static char *with_real_folder(const char *path) {
    char *folder = string_printf("%.*s.", folder_length(path), path);
    char real[PATH_MAX];
    bool found = realpath(folder, real) != NULL;
    free(folder);
    return found ? string_printf("%s/%s", real, path + folder_length(path)) : string_printf("%s", path);
}

/* Our own standard output or error, if the path names that. */
static FILE *standard_stream_at(const char *path) {
    FILE *const streams[] = {stdout, stderr};
    struct stat named;
    struct stat opened;
    for (size_t i = 0; i < 2 && stat(path, &named) == 0; i++) {
        if (!S_ISCHR(named.st_mode) && fstat(fileno(streams[i]), &opened) == 0 &&
            named.st_dev == opened.st_dev && named.st_ino == opened.st_ino) {
            return streams[i];
        }
    }
    return NULL;
}

char *output_file_destination(const char *path) {
    struct stat found;
    if ((stat(path, &found) == 0 ? !S_ISREG(found.st_mode) : errno != ENOENT) || *path == '\0' ||
        standard_stream_at(path) != NULL) {
        return NULL;
    }
    char *place = with_real_folder(path);
    char link[PATH_MAX];
    for (int links = 0; links < MOST_LINKS; links++) {
        ssize_t length = readlink(place, link, sizeof link);
        if (length <= 0) {
            return place;
        }
        /* Such a link, as /dev/fd/3 is, stands for an open descriptor and not for a name. */
        if (strncmp(place, "/proc/", strlen("/proc/")) == 0) {
            break;
        }
        char *next =
            string_printf("%.*s%.*s", link[0] == '/' ? 0 : folder_length(place), place, (int)length, link);
        free(place);
        place = with_real_folder(next);
        free(next);
    }
    free(place);
    return NULL;
}

/* The caller frees *name, even if there is no stream. */
static FILE *open_draft(const char *destination, char **name) {
    static atomic_uint drafts;
    for (;; free(*name)) {
        *name = string_printf("%.*srelaycheck-%d-%u.draft", folder_length(destination), destination,
                              (int)getpid(), atomic_fetch_add(&drafts, 1));
        FILE *draft = fopen(*name, "wxe");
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

typedef int file_mover(const char *from, const char *to);

static int rename_to_new(const char *from, const char *to) {
    int result = renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE);
    if (result == 0 || errno != EINVAL) {
        return result;
    }
    /* The file system lacks that flag. */
    errno = EEXIST;
    return access(to, F_OK) == 0 ? -1 : rename(from, to);
}

/* Signals wait meanwhile, so that none leaves the draft behind. */
static bool write_through_draft(const char *destination, file_mover *move, output_writer *writer,
                                const void *content) {
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    char *name = NULL;
    FILE *draft = open_draft(destination, &name);
    struct stat old;
    if (draft != NULL && stat(destination, &old) == 0) {
        fchmod(fileno(draft), old.st_mode & ACCESSPERMS);
    }
    bool written = draft != NULL && write_and_close(draft, writer, content) && move(name, destination) == 0;
    int failure = errno;
    if (draft != NULL && !written) {
        unlink(name);
    }
    free(name);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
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
    FILE *out = fopen(path, "we");
    return out != NULL && write_and_close(out, writer, content);
}

bool output_file_write(const char *path, output_writer *writer, const void *content) {
    char *destination = output_file_destination(path);
    if (destination == NULL) {
        return write_directly(path, writer, content);
    }
    bool written = write_through_draft(destination, rename, writer, content);
    /* A file may be writable though its folder is not, or be mounted alone into a container. */
    bool is_fixed = !written && (errno == EACCES || errno == EPERM || errno == EROFS || errno == EBUSY);
    free(destination);
    return is_fixed ? write_directly(path, writer, content) : written;
}

static void write_text(FILE *out, const void *content) {
    fputs(text_string(content), out);
}

bool output_file_write_new(const char *path, const text *content) {
    return write_through_draft(path, rename_to_new, write_text, content);
}

bool output_file_is_writable(const char *path) {
    struct stat found;
    if (stat(path, &found) == 0) {
        errno = EISDIR;
        return !S_ISDIR(found.st_mode) && (standard_stream_at(path) != NULL || access(path, W_OK) == 0);
    }
    char *destination = output_file_destination(path);
    char *name = NULL;
    FILE *draft = destination != NULL ? open_draft(destination, &name) : NULL;
    bool writable = draft != NULL && (fclose(draft) | unlink(name)) == 0;
    free(name);
    free(destination);
    return writable;
}

bool output_file_make_folders(const char *path) {
    char *folder = string_printf("%s", path);
    bool made = true;
    for (char *slash = folder + strspn(folder, "/"); made && (slash = strchr(slash, '/')) != NULL; slash++) {
        *slash = '\0';
        made = access(folder, F_OK) == 0 || mkdir(folder, ACCESSPERMS) == 0 || errno == EEXIST;
        *slash = '/';
    }
    free(folder);
    return made;
}
