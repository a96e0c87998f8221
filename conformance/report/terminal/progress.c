#include "report/terminal/progress.h"

#include "report/shared/page.h"
#include "report/shared/wording.h"
#include "support/characters.h"
#include "system/program.h"

#include <stdlib.h>
#include <string.h>

enum { USUAL_COLUMNS = 80 };

static long long whole_seconds(coproto_time time) {
    return (long long)(time / COPROTO_SECOND);
}

/* Rounded up, and no finer than an estimate deserves. */
static void add_time_left(text *line, coproto_time left) {
    long long seconds = whole_seconds(left - 1) + 1;
    if (seconds <= 90) {
        text_printf(line, ", about %lld s left", (seconds + 4) / 5 * 5);
    } else if (seconds <= 7200) {
        text_printf(line, ", about %lld min left", (seconds + 59) / 60);
    } else {
        text_printf(line, ", about %lld hours left", (seconds + 3599) / 3600);
    }
}

static void add_awaited(text *line, const run_progress *now) {
    long long lasted = whole_seconds(now->lasted);
    long long rest = whole_seconds(now->lasts - now->lasted - 1) + 1;
    if (now->awaited == AWAITS_START) {
        text_printf(line, "; waiting for the relay to listen (%lld s so far)", lasted);
    } else if (now->awaited == AWAITS_ATTEMPTS) {
        text_printf(line, "; waiting %lld s for the connection limit of one address", rest);
    } else if (now->awaited != AWAITS_NOTHING) {
        text_add_string(line, now->awaited == AWAITS_REPETITION ? "; confirming " : "; playing ");
        if (now->share.is_known) {
            text_printf(line, "a capture, %d%% through: ", played_percent(now->share));
        } else if (now->lasts >= COPROTO_SECOND && now->lasts > now->lasted) {
            text_printf(line, "a timed case for %lld s more: ", rest);
        } else if (lasted > 0) {
            text_printf(line, "for %lld s so far: ", lasted);
        }
        text_add_printable(line, now->case_name, strlen(now->case_name), SIZE_MAX);
    }
}

/* A line that wrapped could not be rewritten. No character has more columns than bytes. */
static void rewrite_line(FILE *out, const text *line) {
    unsigned columns = terminal_columns(out);
    size_t room = (columns > 0 ? columns : USUAL_COLUMNS) - 1;
    size_t shown = character_start(line->bytes, line->length, line->length < room ? line->length : room);
    fprintf(out, "\r\033[K%.*s", (int)shown, text_string(line));
}

/* An empty line clears a terminal's. */
static void show_line(FILE *out, const text *line) {
    if (stream_is_terminal(out)) {
        rewrite_line(out, line);
    } else if (line->length > 0) {
        fprintf(out, "%s\n", line->bytes);
    }
    fflush(out);
}

void report_progress(FILE *out, const run_progress *now) {
    text line = {0};
    if (now != NULL) {
        if (now->is_opening) {
            text_add_string(&line, "measuring the relay");
        } else {
            text_printf(&line, "%zu/%zu done", now->done, now->total);
        }
        if (now->left > 0) {
            add_time_left(&line, now->left);
        }
        add_awaited(&line, now);
    }
    show_line(out, &line);
    text_free(&line);
}

void report_reading_progress(FILE *out, const char *name, coproto_time read) {
    text line = {0};
    if (name != NULL) {
        text_printf(&line, "reading the capture, %lld s of it so far: ", whole_seconds(read));
        text_add_printable(&line, name, strlen(name), SIZE_MAX);
    }
    show_line(out, &line);
    text_free(&line);
}

void report_exploration_progress(FILE *out, const run_results *so_far) {
    text line = {0};
    if (so_far != NULL) {
        char *words = exploration_in_words(so_far);
        text_add_string(&line, words);
        free(words);
    }
    show_line(out, &line);
    text_free(&line);
}
