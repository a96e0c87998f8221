#include "report/terminal/progress.h"

#include "report/shared/page.h"
#include "report/shared/wording.h"

#include <stdlib.h>
#include <string.h>

/* A name of this length leaves the line narrower than 80 columns, so that it can be rewritten. */
enum { NAME_SHOWN = 56, LOG_STEPS = 4, FEWEST_CASES_LOGGED = 20 };

static void rewrite_line(FILE *out, const case_result *ended, size_t done, size_t total) {
    fputs("\r\033[K", out);
    if (done < total) {
        text name = {0};
        text_add_printable(&name, ended->name, strlen(ended->name), SIZE_MAX);
        fprintf(out, "%zu/%zu %s %.*s", done, total, verdict_name(ended->outcome), NAME_SHOWN, name.bytes);
        text_free(&name);
    }
}

static bool begins_a_step(size_t done, size_t total) {
    return total >= FEWEST_CASES_LOGGED && done < total &&
           done * LOG_STEPS / total != (done - 1) * LOG_STEPS / total;
}

void report_progress(FILE *out, const case_result *ended, size_t done, size_t total) {
    if (stream_is_terminal(out)) {
        rewrite_line(out, ended, done, total);
    } else if (begins_a_step(done, total)) {
        fprintf(out, "%zu of %zu cases done\n", done, total);
    }
    fflush(out);
}

void report_exploration_progress(FILE *out, const run_results *so_far) {
    bool rewrites = stream_is_terminal(out);
    fputs(rewrites ? "\r\033[K" : "", out);
    if (so_far != NULL) {
        char *line = exploration_in_words(so_far);
        fprintf(out, "%s%s", line, rewrites ? "" : "\n");
        free(line);
    }
    fflush(out);
}
