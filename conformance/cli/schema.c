/* relaycheck schema: prints or saves the JSON Schemas of packets. */
#include "cli/command_files.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/profile_option.h"
#include "schema/packet_schema.h"
#include "support/output_file.h"

#include <coproto/descriptor.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

static void write_line(FILE *out, const void *content) {
    fprintf(out, "%s\n", (const char *)content);
}

static int save(const char *content, const char *path) {
    command_files files = {0};
    text error = {0};
    profile_option_add_files(NULL, &files);
    command_files_add(&files, FILE_REPORT, "--out", path);
    int status = STATUS_HELD;
    if (!command_files_prepare(&files, &error)) {
        status = command_error("%s", text_string(&error));
    } else if (!output_file_write(path, write_line, content)) {
        status = command_error("cannot write %s: %s", path, strerror(errno));
    }
    text_free(&error);
    return status;
}

/* Prints the schema, or saves it if there is a folder, and deletes it. Returns the exit status. */
static int deliver(cJSON *schema, const char *name, const char *folder) {
    char *content = cJSON_Print(schema);
    memory_require(content != NULL);
    int status = STATUS_HELD;
    if (folder == NULL) {
        puts(content);
    } else {
        char *path = string_printf("%s/%s.schema.json", folder, name);
        status = save(content, path);
        free(path);
    }
    cJSON_free(content);
    cJSON_Delete(schema);
    return status;
}

static int deliver_all(criteria held_to, const char *folder) {
    int status = deliver(schema_of_any_packet(held_to), "packet", folder);
    COPROTO_FOR_EACH_TYPE(type) {
        if (folder != NULL && status == STATUS_HELD && schema_exists_for(type, held_to)) {
            status = deliver(schema_of_type(type, held_to), coproto_type_name(type), folder);
        }
    }
    return status;
}

static int deliver_named(const char *name, criteria held_to, const char *folder) {
    text choices = {0};
    COPROTO_FOR_EACH_TYPE(type) {
        if (!schema_exists_for(type, held_to)) {
            continue;
        }
        if (strcmp(name, coproto_type_name(type)) == 0) {
            text_free(&choices);
            return deliver(schema_of_type(type, held_to), name, folder);
        }
        text_printf(&choices, " %s", coproto_type_name(type));
    }
    int status =
        command_error("there is no type '%s'%s; there are:%s", name,
                      held_to.from == COPROTO_FROM_EITHER ? "" : " from that side", text_string(&choices));
    text_free(&choices);
    return status;
}

int command_schema(int argc, char **argv) {
    criteria held_to = {0};
    const char *from = NULL, *folder = NULL, *profile = NULL;
    const option options[] = {
        {"from", "client|relay", "who sends the packets (default: either)", .string = &from},
        {"strict", NULL, "refuse a broken SHOULD too", .flag = &held_to.strict},
        PROFILE_OPTION_ROW(profile),
        {"out", "DIR", "write NAME.schema.json there; with no TYPE, for each type too", .string = &folder},
    };
    const command_syntax syntax = {
        .usage = "schema [OPTION...] [TYPE]",
        .about = "Prints the JSON Schema of a packet type, or with no TYPE, of any packet.",
        .examples = "  relaycheck schema --from client --strict transform\n"
                    "  relaycheck schema --from relay --out schemas\n",
        .options = options,
        .option_count = COUNT_OF(options),
    };
    operand_list types;
    int status;
    if (!options_parse(&syntax, argc, argv, &types, &status)) {
        return status;
    }
    if (!criteria_set_sender(&held_to, from)) {
        return command_error(CRITERIA_BAD_SENDER, from);
    }
    if (types.count > 1) {
        return command_error("schema takes one TYPE; --out DIR writes them all");
    }
    coproto_limits limits;
    if (!profile_option_read(profile, &limits)) {
        return STATUS_UNTESTED;
    }
    text error = {0};
    command_files files = {0};
    command_files_add(&files, FILE_FOLDER, "--out", folder);
    if (!command_files_prepare(&files, &error)) {
        status = command_error("%s", text_string(&error));
        text_free(&error);
        return status;
    }
    return types.count == 1 ? deliver_named(types.items[0], held_to, folder) : deliver_all(held_to, folder);
}
