#include "system/files.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <uv.h>

enum { ALL_PERMISSIONS = 0777, FILE_PERMISSIONS = 0666, PATH_ROOM = 4096 };

static bool finish(uv_fs_t *request, int status) {
    uv_fs_req_cleanup(request);
    errno = status < 0 ? errno_of_libuv_error(status) : errno;
    return status >= 0;
}

static bool finish_look_up(uv_fs_t *request, int status, file_facts *found) {
    const uv_stat_t *stored = &request->statbuf;
    uint64_t type = stored->st_mode & S_IFMT;
    *found = (file_facts){.kind = type == S_IFREG   ? KIND_REGULAR
                                  : type == S_IFDIR ? KIND_FOLDER
                                  : type == S_IFCHR ? KIND_DEVICE
                                                    : KIND_OTHER,
                          .permissions = (int)(stored->st_mode & ALL_PERMISSIONS),
                          .size = stored->st_size,
                          .device = stored->st_dev,
                          .number = stored->st_ino};
    return finish(request, status);
}

bool file_look_up(const char *path, file_facts *found) {
    uv_fs_t request = {0};
    return finish_look_up(&request, uv_fs_stat(NULL, &request, path, NULL), found);
}

bool file_look_up_link(const char *path, file_facts *found) {
    uv_fs_t request = {0};
    return finish_look_up(&request, uv_fs_lstat(NULL, &request, path, NULL), found);
}

bool file_look_up_stream(FILE *stream, file_facts *found) {
    uv_fs_t request = {0};
    return finish_look_up(&request, uv_fs_fstat(NULL, &request, fileno(stream), NULL), found);
}

bool file_exists(const char *path) {
    uv_fs_t request;
    return finish(&request, uv_fs_access(NULL, &request, path, F_OK, NULL));
}

bool file_may_be_written(const char *path) {
    uv_fs_t request;
    return finish(&request, uv_fs_access(NULL, &request, path, W_OK, NULL));
}

static char *finish_with_path(uv_fs_t *request, int status) {
    char *path = status >= 0 ? strdup(request->ptr) : NULL;
    finish(request, status);
    return path;
}

char *file_real_path(const char *path) {
    uv_fs_t request;
    return finish_with_path(&request, uv_fs_realpath(NULL, &request, path, NULL));
}

char *file_link_target(const char *path) {
    uv_fs_t request;
    return finish_with_path(&request, uv_fs_readlink(NULL, &request, path, NULL));
}

char *temporary_folder(void) {
    char folder[PATH_ROOM];
    int status = uv_os_tmpdir(folder, &(size_t){sizeof folder});
    errno = errno_of_libuv_error(status);
    return status == 0 ? strdup(*folder != '\0' ? folder : P_tmpdir) : NULL;
}

FILE *file_create(const char *path) {
    uv_fs_t request;
    uv_file made = uv_fs_open(NULL, &request, path, UV_FS_O_WRONLY | UV_FS_O_CREAT | UV_FS_O_EXCL,
                              FILE_PERMISSIONS, NULL);
    return finish(&request, made) ? fdopen(made, "wb") : NULL;
}

FILE *file_create_unique(char *path) {
    uv_fs_t request;
    uv_file made = uv_fs_mkstemp(NULL, &request, path, NULL);
    if (made >= 0) {
        memcpy(path, request.path, strlen(path) + 1);
    }
    return finish(&request, made) ? fdopen(made, "wb") : NULL;
}

void file_set_permissions(FILE *stream, int permissions) {
    uv_fs_t request;
    finish(&request, uv_fs_fchmod(NULL, &request, fileno(stream), permissions, NULL));
}

bool file_move(const char *from, const char *to) {
    uv_fs_t request;
    return finish(&request, uv_fs_rename(NULL, &request, from, to, NULL));
}

ptrdiff_t stream_read_some(FILE *stream, char *bytes, size_t room) {
    uv_fs_t request;
    uv_buf_t buffer = uv_buf_init(bytes, (unsigned)room);
    int count = uv_fs_read(NULL, &request, fileno(stream), &buffer, 1, -1, NULL);
    count = count == UV_EOF ? 0 : count; /* a pipe's end, on Windows */
    return finish(&request, count) ? count : -1;
}

void descriptor_close(int descriptor) {
    uv_fs_t request;
    finish(&request, uv_fs_close(NULL, &request, descriptor, NULL));
}

bool folder_make(const char *path) {
    uv_fs_t request;
    return finish(&request, uv_fs_mkdir(NULL, &request, path, ALL_PERMISSIONS, NULL));
}

static int compare_names(const void *one, const void *other) {
    return strcmp(*(char *const *)one, *(char *const *)other);
}

bool folder_visit(const char *folder, void (*visit)(const char *name, void *user), void *user) {
    uv_fs_t request;
    int status = uv_fs_scandir(NULL, &request, folder, 0, NULL);
    char **names = status >= 0 ? calloc((size_t)status + 1, sizeof *names) : NULL;
    if (names == NULL) {
        return finish(&request, status < 0 ? status : UV_ENOMEM);
    }
    size_t count = 0;
    for (uv_dirent_t entry; status >= 0 && uv_fs_scandir_next(&request, &entry) == 0;) {
        names[count] = strdup(entry.name);
        status = names[count] != NULL ? status : UV_ENOMEM;
        count += names[count] != NULL;
    }
    qsort(names, count, sizeof *names, compare_names);
    for (size_t i = 0; i < count; i++) {
        if (status >= 0 && names[i][0] != '.') {
            visit(names[i], user);
        }
        free(names[i]);
    }
    free(names);
    return finish(&request, status);
}

size_t path_folder_length(const char *path) {
    size_t length = strlen(path);
    while (length > 0 && strchr(PATH_SEPARATORS, path[length - 1]) == NULL) {
        length--;
    }
    return length;
}
