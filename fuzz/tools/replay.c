/* Stands in for a fuzzing engine: runs a target once on each file, or on each file of a folder. */
#include "support/memory.h"
#include "support/text.h"
#include "targets/target.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>

static size_t replayed;

static int replay(const char *path, const struct stat *status, int kind) {
    if (kind != FTW_F) {
        return 0;
    }
    /* Of the exact size, so that reading past the end shows. */
    size_t size = (size_t)status->st_size;
    uint8_t *input = memory_new(size);
    FILE *file = fopen(path, "rb");
    bool readable = file != NULL && fread(input, 1, size, file) == size;
    if (file != NULL) {
        fclose(file);
    }
    if (readable) {
        fprintf(stderr, "%s\n", path);
        LLVMFuzzerTestOneInput(input, size);
        replayed++;
    }
    free(input);
    return !readable;
}

int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        if (ftw(argv[i], replay, 4) != 0) {
            perror(argv[i]);
            return 2;
        }
    }
    printf("%zu inputs replayed\n", replayed);
    return replayed > 0 ? 0 : 2;
}
