#include "pcap/stretches.h"

#include <stdlib.h>

enum { READ_BUFFER = 64 << 10 };

typedef struct {
    stretch at; /* the frame that is read next */
    uint64_t end_place;
    container file;
    segment piece; /* the one to be given next */
    stretch piece_at;
    coproto_time latest;
    bool has_piece;
} cursor;

typedef struct {
    const packet_files *files;
    pass_report *report;
} pass;

static void note_trouble(const pass *self, const cursor *reader, const char *trouble, bool is_damaged) {
    pass_report *report = self->report;
    if (trouble != NULL && (report->trouble == NULL || is_damaged > report->is_damaged)) {
        report->trouble = trouble;
        report->troubled_file = reader->at.file;
        report->last_good_frame = reader->at.skipped;
        report->is_damaged = is_damaged;
    }
}

static void open_file(const pass *self, cursor *reader, frame *unused) {
    reader->file.in = gzopen(self->files->paths[reader->at.file], "rb");
    if (reader->file.in == NULL) {
        note_trouble(self, reader, "the file cannot be opened again", true);
        return;
    }
    gzbuffer(reader->file.in, READ_BUFFER);
    for (uint64_t i = 0; i < reader->at.skipped && container_next(&reader->file, unused); i++) {
    }
}

static bool read_frame(const pass *self, cursor *reader, frame *next) {
    while (reader->at.place < reader->end_place && reader->at.file < self->files->file_count) {
        if (reader->file.in == NULL) {
            open_file(self, reader, next);
        }
        if (reader->file.in != NULL && container_next(&reader->file, next)) {
            return true;
        }
        note_trouble(self, reader, reader->file.trouble, reader->file.is_damaged);
        container_close(&reader->file);
        reader->at.file++;
        reader->at.skipped = 0;
    }
    return false;
}

static void advance(const pass *self, cursor *reader) {
    pass_report *report = self->report;
    size_t last_file = reader->piece_at.file;
    frame next;
    for (reader->has_piece = false; !reader->has_piece && read_frame(self, reader, &next);) {
        frame_kind kind = segment_parse(&next, &reader->piece);
        report->frames[kind]++;
        report->unknown_link_type = kind == FRAME_UNKNOWN_LINK ? next.link_type : report->unknown_link_type;
        reader->has_piece = kind == FRAME_TCP;
        if (kind == FRAME_CUT_SHORT || (reader->has_piece && reader->piece.captured < reader->piece.length)) {
            report->snap_length = next.captured;
        }
        reader->piece_at = reader->at;
        reader->piece.place = reader->at.place++;
        reader->at.skipped++;
    }
    if (reader->has_piece) {
        report->steps_back |=
            reader->piece.time < reader->latest - (reader->at.file == last_file ? SMALL_STEP : 0);
        reader->latest = reader->piece.time > reader->latest ? reader->piece.time : reader->latest;
    }
}

/* NULL if all have ended. `until` gets the time of the next one in line. */
static cursor *earliest(cursor *readers, size_t count, coproto_time *until) {
    cursor *found = NULL;
    *until = COPROTO_NEVER;
    for (cursor *each = readers; each < readers + count; each++) {
        if (each->has_piece && (found == NULL || each->piece.time < found->piece.time)) {
            *until = found != NULL ? found->piece.time : *until;
            found = each;
        } else if (each->has_piece && each->piece.time < *until) {
            *until = each->piece.time;
        }
    }
    return found;
}

void for_each_segment(const packet_files *files, segment_visitor *visit, void *user, pass_report *report) {
    const pass self = {files, report};
    size_t count = files->later_stretches.count + 1;
    cursor *readers = memory_new(count * sizeof *readers);
    *report = (pass_report){0};
    for (size_t i = 0; i < count; i++) {
        readers[i].at = i > 0 ? files->later_stretches.items[i - 1] : (stretch){.place = 1};
        readers[i].end_place = i + 1 < count ? files->later_stretches.items[i].place : UINT64_MAX;
        advance(&self, &readers[i]);
    }
    bool goes_on = true;
    coproto_time until = 0;
    for (cursor *reader; goes_on && (reader = earliest(readers, count, &until)) != NULL;) {
        do {
            goes_on = visit(user, &reader->piece, &reader->piece_at);
            advance(&self, reader);
        } while (goes_on && reader->has_piece && reader->piece.time < until);
    }
    for (size_t i = 0; i < count; i++) {
        container_close(&readers[i].file);
    }
    free(readers);
}
