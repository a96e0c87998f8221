#include "system/files.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

const char PATH_SEPARATORS[] = "/";

bool path_is_absolute(const char *path) {
    return *path == '/';
}

bool file_move_to_new(const char *from, const char *to) {
    int result = renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE);
    if (result == 0 || errno != EINVAL) {
        return result == 0;
    }
    /* The file system lacks that flag. */
    errno = EEXIST;
    return access(to, F_OK) != 0 && rename(from, to) == 0;
}

int errno_of_libuv_error(int error) {
    return -error;
}
