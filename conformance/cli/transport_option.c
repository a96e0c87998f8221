#include "cli/transport_option.h"

#include "cli/options.h"
#include "support/transport_names.h"

bool transport_option_resolve(const char *name, coproto_limits *limits, text *error) {
    return name == NULL || transport_find(name, &limits->transport) ||
           refuse(error, "--transport takes tcp or gns, not '%s'", name);
}

bool transport_option_read(const char *name, coproto_limits *limits) {
    text error = {0};
    bool is_read = transport_option_resolve(name, limits, &error);
    if (!is_read) {
        command_error("%s", error.bytes);
    }
    text_free(&error);
    return is_read;
}
