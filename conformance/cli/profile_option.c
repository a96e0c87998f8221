#include "cli/profile_option.h"

#include "cli/options.h"
#include "dialect/packets_file.h"
#include "script/profile.h"

bool profile_option_read(const char *path, coproto_limits *limits) {
    text error = {0};
    *limits = coproto_limits_standard();
    bool is_read = path == NULL || profile_read_file(path, limits, &error);
    if (!is_read) {
        command_error("%s", text_string(&error));
    }
    text_free(&error);
    return is_read;
}

void profile_option_add_files(const char *path, command_files *files) {
    command_files_add(files, FILE_INPUT, "--profile", path);
    command_files_add(files, FILE_INPUT, "the packets file", packets_file_path());
}
