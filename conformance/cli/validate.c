/* relaycheck validate: checks files of packet lines, as a stream. */
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/profile_option.h"
#include "schema/criteria.h"
#include "system/files.h"

#include <cjson/cJSON.h>
#include <coproto/framer.h>
#include <coproto/packet.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

enum { CHUNK_SIZE = 65536, SIGNATURE_SIZE = 4 };

typedef struct {
    criteria held_to;
    coproto_workspace *workspace;
    bool json;
    bool broken;
    bool has_packet;
} validation;

typedef struct {
    const char *name;
    FILE *stream;
    size_t line;
    coproto_framer framer;
} input;

static void print_json(const input *file, const coproto_issue *issue, const char *level) {
    cJSON *object = cJSON_CreateObject();
    memory_require(cJSON_AddStringToObject(object, "file", file->name) &&
                   cJSON_AddNumberToObject(object, "line", (double)file->line) &&
                   cJSON_AddStringToObject(object, "rule", coproto_rule_id(issue->rule)) &&
                   cJSON_AddStringToObject(object, "level", level) &&
                   cJSON_AddStringToObject(object, "message", issue->message) &&
                   cJSON_AddStringToObject(object, "path", issue->path) &&
                   cJSON_AddNumberToObject(object, "position", (double)issue->position));
    char *line = cJSON_PrintUnformatted(object);
    memory_require(line != NULL);
    puts(line);
    cJSON_free(line);
    cJSON_Delete(object);
}

static void print_message(const input *file, const coproto_issue *issue, const char *level) {
    printf("%s:%zu: %s%s%s: %s", file->name, file->line, coproto_rule_id(issue->rule),
           issue->path[0] != '\0' ? " " : "", issue->path, issue->message);
    if (issue->position > 0) {
        printf(", at byte %zu", issue->position);
    }
    printf(" (%s)\n", level);
}

static void report(validation *job, const input *file, const coproto_issue *issue) {
    job->broken |= criteria_fail_on(job->held_to, issue->rule);
    (job->json ? print_json : print_message)(file, issue,
                                             coproto_level_name(coproto_rule_level(issue->rule)));
}

static void check_line(validation *job, const input *file, const char *line, size_t length) {
    const coproto_packet *packet = coproto_validate_in(job->workspace, line, length, job->held_to.from);
    memory_require(packet != NULL);
    /* In a file, a blank line is layout, not something that was sent. */
    if (packet == NULL || (packet->traits & COPROTO_TRAIT_BLANK) != 0) {
        return;
    }
    job->has_packet = true;
    bool fails = false;
    for (size_t i = 0; i < packet->issue_count; i++) {
        report(job, file, &packet->issues[i]);
        fails |= criteria_fail_on(job->held_to, packet->issues[i].rule);
    }
    /* A relay may mend such a member, but a client must not send it. */
    if (job->held_to.strict && !fails && packet->mistyped.rule != COPROTO_RULE_NONE) {
        report(job, file, &packet->mistyped);
    }
}

static void report_oversized(validation *job, const input *file) {
    coproto_issue issue = {.rule = job->held_to.from == COPROTO_FROM_RELAY ? COPROTO_FRM_14 : COPROTO_FRM_4,
                           .message = "longer than 65,536 bytes",
                           .position = COPROTO_MAX_LINE + 1};
    job->has_packet = true;
    report(job, file, &issue);
}

static void check_bytes(validation *job, input *file, const char *bytes, size_t length) {
    const char *line;
    size_t line_length;
    coproto_frame frame;
    while ((frame = coproto_framer_next(&file->framer, &bytes, &length, &line, &line_length)) !=
           COPROTO_FRAME_MORE) {
        memory_require(frame != COPROTO_FRAME_NO_MEMORY);
        file->line++;
        if (frame == COPROTO_FRAME_LINE) {
            check_line(job, file, line, line_length);
        } else {
            report_oversized(job, file);
        }
    }
}

/* Reads at least `wanted` bytes, unless the input ends first. Returns their count, or -1. */
static ptrdiff_t read_chunk(const input *file, char *chunk, size_t wanted) {
    size_t length = 0;
    while (length < wanted) {
        ptrdiff_t count = stream_read_some(file->stream, chunk + length, CHUNK_SIZE - length);
        if (count > 0) {
            length += (size_t)count;
        } else if (count == 0) {
            break;
        } else {
            return -1;
        }
    }
    return (ptrdiff_t)length;
}

static bool starts_with(const char *bytes, ptrdiff_t length, const char *prefix) {
    return length >= (ptrdiff_t)strlen(prefix) && memcmp(bytes, prefix, strlen(prefix)) == 0;
}

#define UTF16_PROBLEM(encoding)                                                                              \
    "it is UTF-16, and packets are UTF-8; convert it with 'iconv -f " encoding " -t UTF-8'"

/* Knows UTF-16 by its byte-order mark, or by the zero bytes between its first two characters. Without the
 * mark, iconv has to be told the byte order. */
static const char *utf16_problem(const char *bytes, ptrdiff_t length) {
    if (starts_with(bytes, length, "\xFF\xFE") || starts_with(bytes, length, "\xFE\xFF")) {
        return UTF16_PROBLEM("UTF-16");
    }
    if (length >= SIGNATURE_SIZE && !bytes[0] != !bytes[1] && !bytes[0] == !bytes[2] &&
        !bytes[1] == !bytes[3]) {
        return bytes[0] ? UTF16_PROBLEM("UTF-16LE") : UTF16_PROBLEM("UTF-16BE");
    }
    return NULL;
}

/* Returns NULL, or why the input cannot be read. */
static const char *check_stream(validation *job, input *file) {
    char chunk[CHUNK_SIZE];
    ptrdiff_t length = read_chunk(file, chunk, SIGNATURE_SIZE);
    const char *problem = utf16_problem(chunk, length);
    if (problem != NULL) {
        return problem;
    }
    size_t skipped = starts_with(chunk, length, "\xEF\xBB\xBF") ? 3 : 0;
    for (; length > 0; length = read_chunk(file, chunk, 1), skipped = 0) {
        check_bytes(job, file, chunk + skipped, (size_t)length - skipped);
        if (fflush(stdout) != 0) {
            return NULL; /* nobody reads on; main reports it */
        }
    }
    if (length < 0) {
        return strerror(errno);
    }
    check_bytes(job, file, "\n", 1);
    return NULL;
}

static bool check_file(validation *job, const char *path) {
    bool standard = strcmp(path, "-") == 0;
    input file = {.name = standard ? "<stdin>" : path, .stream = standard ? stdin : fopen(path, "rb")};
    const char *problem = file.stream == NULL ? strerror(errno) : check_stream(job, &file);
    if (problem != NULL) {
        command_error("cannot read %s: %s", file.name, problem);
    }
    if (!standard && file.stream != NULL) {
        fclose(file.stream);
    }
    coproto_framer_free(&file.framer);
    return problem == NULL;
}

static int check_files(validation *job, operand_list files) {
    bool all_read = files.count > 0 || check_file(job, "-");
    for (size_t i = 0; i < files.count; i++) {
        all_read &= check_file(job, files.items[i]);
    }
    if (!all_read) {
        return STATUS_UNTESTED;
    }
    if (!job->has_packet) {
        return command_error("nothing to validate: the input has no packet");
    }
    return job->broken ? STATUS_BROKEN : STATUS_HELD;
}

int command_validate(int argc, char **argv) {
    validation job = {0};
    const char *from = NULL, *profile = NULL;
    const option options[] = {
        {"from", "client|relay", "who sent the packets (default: either)", .string = &from},
        {"strict", NULL, "fail on a broken SHOULD too, and on a client's member of the wrong kind",
         .flag = &job.held_to.strict},
        PROFILE_OPTION_ROW(profile),
        {"json", NULL, "print one JSON object for each finding", .flag = &job.json},
    };
    const command_syntax syntax = {
        .usage = "validate [OPTION...] [FILE...]",
        .about = "Checks packets, one a line. With no FILE, or for -, reads standard input.\n"
                 "A file is UTF-8, of any size. A line may have up to 65,536 bytes.",
        .examples = "  relaycheck validate --from relay received.jsonl\n"
                    "  echo '{\"type\":\"hello\"}' | relaycheck validate --strict\n",
        .options = options,
        .option_count = COUNT_OF(options),
    };
    operand_list files;
    int status;
    if (!options_parse(&syntax, argc, argv, &files, &status)) {
        return status;
    }
    if (!criteria_set_sender(&job.held_to, from)) {
        return command_error(CRITERIA_BAD_SENDER, from);
    }
    coproto_limits limits;
    if (!profile_option_read(profile, &limits)) {
        return STATUS_UNTESTED;
    }
    job.workspace = coproto_workspace_new();
    memory_require(job.workspace != NULL);
    status = check_files(&job, files);
    coproto_workspace_free(job.workspace);
    return status;
}
