#include "cli/capture_options.h"
#include "cli/commands.h"
#include "excerpt/cut.h"
#include "report/terminal/timeline.h"
#include "support/output_file.h"
#include "support/user_file.h"

#include <errno.h>
#include <math.h>
#include <string.h>

typedef struct {
    const excerpt *part;
    text *error;
} cut_job;

static void write_cut(FILE *out, const void *content) {
    const cut_job *job = content;
    cut_write(out, job->part, job->error);
}

static bool save_cut(const excerpt *part, const char *path, text *error) {
    if (part->shortfall != NULL) {
        return user_file_error(error, capture_name(part->asked.audit.capture), 0, "%s", part->shortfall);
    }
    return (output_file_write(path, write_cut, &(cut_job){part, error}) ||
            refuse(error, "%s: cannot write the cut: %s", path, strerror(errno))) &&
           error->length == 0;
}

static void take_event(void *cutter, const event *happened) {
    if (!ferror(stdout)) {
        line_cutter_take(cutter, happened);
    }
}

static bool print(const excerpt *part, text *error) {
    const judged_window *window = &part->header.window;
    line_cutter lines = {.visit = timeline_print,
                         .user = &(timeline_printer){stdout, window->from, part->ids.items, part->ids.count}};
    bool read =
        excerpt_read(part, window->until != 0 ? window->until : COPROTO_NEVER, take_event, &lines, error);
    line_cutter_finish(&lines);
    return read && (link_interrupted() == 0 || refuse(error, "interrupted"));
}

int command_show(int argc, char **argv) {
    target_options relay = TARGET_OPTIONS_DEFAULT;
    capture_options capture = {0};
    excerpt_request asked = {0};
    double start = 0;
    double end = 0;
    const char *out = NULL;
    const option options[] = {
        {"start", "SECONDS", "from this time of the capture", .number = &start, .most = CAPTURE_MAX_SECONDS},
        {"end", "SECONDS", "up to this time", .number = &end, .least = 0.000001, .most = CAPTURE_MAX_SECONDS},
        {"player", "ID", "only this player's connections", .whole = &asked.player, .least = 1,
         .most = UINT32_MAX},
        REDACT_OPTION_ROW(asked.redacts),
        {"out", "FILE", "write that part as a capture that stands alone", .string = &out},
        CAPTURE_OPTION_ROWS(capture),
        LIMIT_OPTION_ROWS(relay),
    };
    const command_syntax syntax = {
        .usage = "show CAPTURE... [OPTION...]",
        .about = "Prints a capture as a timeline, or cuts a part out of it. Several files are the parts of "
                 "one capture.",
        .examples = "  relaycheck show evening.pcap --start 3605 --end 3607 --player 4\n"
                    "  relaycheck show evening.pcap --start 3605 --end 3607 --redact --out cut.jsonl\n",
        .options = options,
        .option_count = COUNT_OF(options),
    };
    operand_list files = {0};
    int status = STATUS_UNTESTED;
    if (!options_parse(&syntax, argc, argv, &files, &status)) {
        return status;
    }
    if (files.count == 0 || (end != 0 && end < start)) {
        return command_error(files.count == 0 ? "show needs a capture; see 'relaycheck show --help'"
                                              : "--end is before --start");
    }
    coproto_limits limits;
    command_files touched = {0};
    command_files_add(&touched, FILE_REPORT, "--out", out);
    opened_capture *opened =
        capture_options_prepare(&capture, &relay, files, &touched, &limits, &asked.audit);
    if (opened == NULL) {
        return STATUS_UNTESTED;
    }
    asked.audit.from = llround(start * COPROTO_SECOND);
    asked.audit.until = llround(end * COPROTO_SECOND);
    excerpt part;
    text error = {0};
    bool is_done = excerpt_find(&part, asked, &error) &&
                   (out != NULL ? save_cut(&part, out, &error) : print(&part, &error));
    status = is_done ? STATUS_HELD : command_error("%s", text_string(&error));
    excerpt_free(&part);
    capture_close(opened);
    text_free(&error);
    return status;
}
