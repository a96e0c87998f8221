#include "script/embedded.h"

#include "support/memory.h"

#include <coproto/extensions.h>
#include <stdlib.h>
#include <string.h>

bool embedded_is_in_use(const embedded_file *file) {
    if (strncmp(file->path, EMBEDDED_EXTENSIONS, strlen(EMBEDDED_EXTENSIONS)) != 0) {
        return true;
    }
    const char *within = file->path + strlen(EMBEDDED_EXTENSIONS);
    char *folder = memory_copy(within, strcspn(within, "/"));
    bool is_in_use = (coproto_extension_named(folder) & coproto_extensions_in_use()) != 0;
    free(folder);
    return is_in_use;
}
