#include "capture/spool.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { COPY_BUFFER = 64 << 10 };

static bool copy_all(FILE *in, FILE *out, const char *folder, text *cause) {
    static const char ZEROS[4] = {0};
    char bytes[COPY_BUFFER];
    size_t copied = 0;
    bool is_written = true;
    for (size_t got; is_written && (got = fread(bytes, 1, sizeof bytes, in)) > 0; copied += got) {
        is_written = fwrite(bytes, 1, got, out) == got;
        /* No capture starts so, and a device of zeros has no end. */
        if (copied == 0 && got >= sizeof ZEROS && memcmp(bytes, ZEROS, sizeof ZEROS) == 0) {
            break;
        }
    }
    if (ferror(in)) {
        return refuse(cause, "%s",
                      errno == EINTR ? "interrupted before any of it was judged" : strerror(errno));
    }
    return (is_written && fflush(out) == 0) ||
           refuse(cause, "cannot keep a copy of it in %s: %s; set TMPDIR, or give a file", folder,
                  strerror(errno));
}

static bool spool(stored_file *file, FILE *in, text *cause) {
    const char *folder = getenv("TMPDIR");
    folder = folder != NULL && *folder != '\0' ? folder : P_tmpdir;
    file->path = string_printf("%s/relaycheck-XXXXXX", folder);
    int descriptor = mkstemp(file->path);
    file->is_temporary = descriptor >= 0;
    FILE *out = file->is_temporary ? fdopen(descriptor, "wb") : NULL;
    if (out == NULL) {
        return refuse(cause, "cannot keep a copy of it in %s: %s; set TMPDIR, or give a file", folder,
                      strerror(errno));
    }
    bool copied = copy_all(in, out, folder, cause);
    fclose(out);
    return copied;
}

bool stored_file_open(stored_file *file, const char *given, text *cause) {
    *file = (stored_file){0};
    if (strcmp(given, "-") == 0) {
        return spool(file, stdin, cause);
    }
    struct stat found;
    FILE *in = fopen(given, "rbe");
    if (in == NULL) {
        return refuse(cause, "%s",
                      errno == EINTR ? "interrupted before any of it was judged" : strerror(errno));
    }
    bool is_stored = fstat(fileno(in), &found) == 0 && S_ISREG(found.st_mode);
    file->path = is_stored ? string_printf("%s", given) : NULL;
    is_stored = is_stored || spool(file, in, cause);
    fclose(in);
    return is_stored;
}

void stored_file_free(stored_file *file) {
    if (file->is_temporary) {
        unlink(file->path);
    }
    free(file->path);
    *file = (stored_file){0};
}
