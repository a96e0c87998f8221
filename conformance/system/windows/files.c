#include "system/files.h"

#include <errno.h>
#include <string.h>
#include <uv.h>

const char PATH_SEPARATORS[] = "/\\";

bool path_is_absolute(const char *path) {
    return strspn(path, PATH_SEPARATORS) > 0 || (path[0] != '\0' && path[1] == ':');
}

bool file_move_to_new(const char *from, const char *to) {
    if (MoveFileA(from, to)) {
        return true;
    }
    errno = errno_of_libuv_error(uv_translate_sys_error((int)GetLastError()));
    return false;
}

int errno_of_libuv_error(int error) {
    static const int PAIRS[][2] = {{UV_ENOENT, ENOENT},
                                   {UV_EEXIST, EEXIST},
                                   {UV_EACCES, EACCES},
                                   {UV_EPERM, EPERM},
                                   {UV_EBUSY, EBUSY},
                                   {UV_EROFS, EROFS},
                                   {UV_EISDIR, EISDIR},
                                   {UV_ENOTDIR, ENOTDIR},
                                   {UV_ENOSPC, ENOSPC},
                                   {UV_EINVAL, EINVAL},
                                   {UV_EMFILE, EMFILE},
                                   {UV_ENOMEM, ENOMEM},
                                   {UV_ENAMETOOLONG, ENAMETOOLONG}};
    for (size_t i = 0; i < ARRAYSIZE(PAIRS); i++) {
        if (PAIRS[i][0] == error) {
            return PAIRS[i][1];
        }
    }
    return EIO;
}
