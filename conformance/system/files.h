/* Files and folders, by paths in UTF-8. On failure, errno has the cause. */
#ifndef SYSTEM_FILES_H
#define SYSTEM_FILES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

typedef enum { KIND_REGULAR, KIND_FOLDER, KIND_DEVICE, KIND_OTHER } file_kind;

typedef struct {
    file_kind kind;
    int permissions;
    uint64_t size, device, number;
} file_facts;

bool file_look_up(const char *path, file_facts *found);
/* The same, but of a symbolic link itself. */
bool file_look_up_link(const char *path, file_facts *found);
bool file_look_up_stream(FILE *stream, file_facts *found);
bool file_exists(const char *path);
bool file_may_be_written(const char *path);

static inline bool file_is_same(const file_facts *one, const file_facts *other) {
    return one->device == other->device && one->number == other->number;
}

/* The caller frees what these return. NULL on failure. */
char *file_real_path(const char *path);
char *file_link_target(const char *path);
char *temporary_folder(void);

/* For writing. Fails with EEXIST if the file is there. */
FILE *file_create(const char *path);
/* The same, after it has replaced the XXXXXX that ends the path. */
FILE *file_create_unique(char *path);
void file_set_permissions(FILE *stream, int permissions);
bool file_move(const char *from, const char *to);
/* Reads what is there, past the stream's buffer, and waits only if nothing is. Returns the count, or -1. */
ptrdiff_t stream_read_some(FILE *stream, char *bytes, size_t room);
void descriptor_close(int descriptor);
bool folder_make(const char *path);

/* Visits the names that start with no dot, in the order of their bytes. False if it cannot be read. */
bool folder_visit(const char *folder, void (*visit)(const char *name, void *user), void *user);

/* The length of the path's folder, with its last separator. */
size_t path_folder_length(const char *path);

/* Each system has its own form of the rest. */
extern const char PATH_SEPARATORS[];
bool path_is_absolute(const char *path);
/* Fails with EEXIST if `to` is there. */
bool file_move_to_new(const char *from, const char *to);
int errno_of_libuv_error(int error);

#endif
