#include "capture/spool.h"

#include "system/files.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { COPY_BUFFER = 64 << 10 };

static bool refuse_folder(const char *folder, text *cause) {
    return refuse(cause, "cannot keep a copy of it in %s: %s; set TMPDIR (on Windows, TMP), or give a file",
                  folder, strerror(errno));
}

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
    return (is_written && fflush(out) == 0) || refuse_folder(folder, cause);
}

static bool spool(stored_file *file, FILE *in, text *cause) {
    char *folder = temporary_folder();
    if (folder == NULL) {
        return refuse(cause, "cannot find a folder for a copy of it: %s; give a file", strerror(errno));
    }
    file->path = string_printf("%s/relaycheck-XXXXXX", folder);
    FILE *out = file_create_unique(file->path);
    file->is_temporary = out != NULL;
    bool copied = out != NULL ? copy_all(in, out, folder, cause) : refuse_folder(folder, cause);
    if (out != NULL) {
        fclose(out);
    }
    free(folder);
    return copied;
}

bool stored_file_open(stored_file *file, const char *given, text *cause) {
    *file = (stored_file){0};
    if (strcmp(given, "-") == 0) {
        return spool(file, stdin, cause);
    }
    file_facts found;
    FILE *in = fopen(given, "rb");
    if (in == NULL) {
        return refuse(cause, "%s",
                      errno == EINTR ? "interrupted before any of it was judged" : strerror(errno));
    }
    bool is_stored = file_look_up_stream(in, &found) && found.kind == KIND_REGULAR;
    file->path = is_stored ? string_printf("%s", given) : NULL;
    is_stored = is_stored || spool(file, in, cause);
    fclose(in);
    return is_stored;
}

void stored_file_free(stored_file *file) {
    if (file->is_temporary) {
        remove(file->path);
    }
    free(file->path);
    *file = (stored_file){0};
}
