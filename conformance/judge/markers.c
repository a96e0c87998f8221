/* Whether the relay's own packets show that it has handled what the clients did since it last settled. */
#include "judge/clients.h"
#include "judge/lines.h"

static bool is_line_shown(const client *sender, const sent_line *sent) {
    if (sent->type == COPROTO_HELLO) {
        return sender->activation.answered && sender->activation.first_try == sent->sent;
    }
    return sent->witnessed && !sent->has_twin && !sent->throttled;
}

/* Bytes after the last line have no marker. */
static bool are_bytes_shown(const client *sender) {
    coproto_time last_line = 0;
    FOR_EACH_STREAM(i) {
        const stream *lines = &sender->streams[i];
        for (size_t position = lines->unsettled; position < stream_end(lines); position++) {
            const sent_line *sent = stream_at(lines, position);
            if (!is_line_shown(sender, sent)) {
                return false;
            }
            last_line = later(last_line, sent->sent);
        }
    }
    return last_line >= sender->last_byte;
}

bool judge_has_markers(const judge *self) {
    bool has_any = false;
    FOR_EACH_CLIENT(self, each) {
        bool has_sent = each->last_byte > self->settled && each->last_byte > each->opened;
        bool has_left = each->closed != NEVER && each->closed > self->settled;
        bool has_come = each->opened > self->settled;
        if ((has_sent && !are_bytes_shown(each)) || (has_left && each->leave.latest > self->now) ||
            (has_come && each->id == 0) || each->behind.latest > self->settled) {
            return false;
        }
        has_any |= has_sent || has_left;
    }
    return has_any;
}
