#include "driver/adapting.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* A line this long is about the limit, so what is added takes the place of its padding. */
enum { MEASURED_LINE = COPROTO_MAX_LINE - 1024, MOST_ADDED_LINES = 2 };

void play_choose_hooks(play *self) {
    static const client_hooks *const HOOKS[] = {
#define EXTENSION(name)
#define CLIENT_PART(name) &name##_client,
#include "../../extensions/list.def"
#undef CLIENT_PART
#undef EXTENSION
    };
    for (size_t i = 0; i < COUNT_OF(HOOKS); i++) {
        if ((coproto_extension_named(HOOKS[i]->extension) & coproto_extensions_in_use()) != 0) {
            self->hooks[self->hook_count++] = HOOKS[i];
        }
    }
}

/* A script may take a member that an extension adds to a base type for an unknown one. */
static bool misuses_new_member(const coproto_packet *packet) {
    bool misuses = false;
    COPROTO_FOR_EACH_FIELD(field, coproto_describe(packet->type)) {
        misuses |= (int)packet->type < COPROTO_KNOWN_TYPES && field->name != NULL &&
                   coproto_record_is(&packet->members, field->member, COPROTO_IS_GIVEN) &&
                   coproto_record_is(&packet->members, field->member, COPROTO_IS_FLAWED);
    }
    return misuses;
}

static void consult_hooks(play *self, script_client *who, adaptation *line, const char **hindered) {
    for (size_t i = 0; i < self->hook_count && !line->does_harm; i++) {
        const client_hooks *hooks = self->hooks[i];
        line->is_as_written = (coproto_extension_named(hooks->extension) & self->played->as_written) != 0;
        hooks->adapt(self, who, play_hook_state(self, who, i), line);
        *hindered = *hindered == NULL && line->obstacle != NULL ? hooks->extension : *hindered;
    }
    if (line->obstacle == NULL && self->played->as_written == 0 &&
        coproto_extension_of_rule(self->played->first_rule) == 0 && misuses_new_member(line->packet)) {
        line->obstacle = "gives one of their members a value that they do not allow";
    }
    if (line->members.length > 0) {
        play_note_adapted(self, line->packet->type);
    }
}

/* Adds the part of a line that ends its object, with the members before the last brace. */
static bool add_with_members(text *out, span part, const text *members, size_t whole_length) {
    const char *brace = part.start + part.length;
    while (brace > part.start && isspace((unsigned char)brace[-1])) {
        brace--;
    }
    size_t start = out->length;
    bool ends_object = brace > part.start && *--brace == '}';
    text_add(out, part.start, ends_object ? (size_t)(brace - part.start) : part.length);
    if (!ends_object || members->length == 0) {
        text_add(out, brace, ends_object ? (size_t)(part.start + part.length - brace) : 0);
        return members->length == 0;
    }
    text_add(out, members->bytes, members->length);
    text_add(out, brace, (size_t)(part.start + part.length - brace));
    if (whole_length < MEASURED_LINE) {
        return true;
    }
    char *spaces = memset(memory_new(members->length), ' ', members->length);
    char *padding = memmem(out->bytes + start, out->length - start, spaces, members->length);
    free(spaces);
    if (padding != NULL) {
        out->length -= members->length;
        memmove(padding, padding + members->length, (size_t)(out->bytes + out->length - padding) + 1);
    }
    return padding != NULL;
}

/* Adds one line, or the start of one, to the write. `head` is what has been sent of it. */
static bool adapt_line(play *self, script_client *who, const text *head, span part, adaptation line,
                       text *out) {
    text whole = {0};
    text_add(&whole, head->bytes, head->length);
    text_add(&whole, part.start, part.length);
    bool is_ended = part.length > 0 && part.start[part.length - 1] == '\n';
    size_t length = whole.length - is_ended;
    coproto_packet packet = {.type = COPROTO_NO_PACKET};
    if (!who->is_line_adapted && length <= COPROTO_MAX_LINE) {
        memory_require(coproto_validate(whole.bytes, length, COPROTO_FROM_CLIENT, &packet));
    }
    const char *hindered = NULL;
    line.packet = &packet;
    if (packet.type != COPROTO_NO_PACKET) {
        consult_hooks(self, who, &line, &hindered);
    }
    who->is_line_adapted = !is_ended && (who->is_line_adapted || packet.type != COPROTO_NO_PACKET);
    if (!line.does_harm || !line.may_add_lines || !is_ended) {
        text_add(out, line.lines_before.bytes, line.lines_before.length);
        if (!add_with_members(out, part, &line.members, length) && line.obstacle == NULL) {
            line.obstacle = "has no room for the members that it would need";
        }
    }
    if (coproto_describe(packet.type)->sets_scope && packet.members.fate <= COPROTO_MAY_ACCEPT &&
        !line.does_harm) {
        who->place = packet.members;
        who->placed_at = line.when;
    }
    self->sends_at = line.when;
    coproto_packet_free(&packet);
    text_free(&whole);
    text_free(&line.members);
    text_free(&line.lines_before);
    return line.obstacle == NULL || self->played->is_best_effort || self->current->kind == STEP_FREE_PLAY ||
           play_skip(self, "under %s it cannot be made legal: it sends a line that %s",
                     hindered != NULL ? hindered : "the extensions", line.obstacle);
}

bool play_adapt(play *self, script_client *who, text *bytes, bool is_paced) {
    if (coproto_extensions_in_use() == 0 || who->left || who->ended) {
        return true;
    }
    bool is_free = self->played->is_best_effort || self->current->kind == STEP_FREE_PLAY;
    coproto_time now = link_now(self->link);
    coproto_time free_at =
        is_paced ? line_pacer_free_at(&who->pacer, &self->settings->judging.limits, 1 + MOST_ADDED_LINES) : 0;
    self->sends_at = free_at > now ? free_at : now;
    text out = {0};
    text_add(&out, "", 0);
    bool goes_on = true;
    for (size_t start = 0, end; goes_on && start < bytes->length; start = end) {
        const char *line_feed = memchr(bytes->bytes + start, '\n', bytes->length - start);
        end = line_feed != NULL ? (size_t)(line_feed - bytes->bytes) + 1 : bytes->length;
        const text *head = start == 0 ? &who->unfinished : &(text){0};
        adaptation line = {.may_wait = start == 0 && !is_free && is_paced,
                           .may_add_lines = head->length == 0,
                           .is_rushed = self->mode.racing || start > 0 || end < bytes->length,
                           .when = self->sends_at};
        goes_on = adapt_line(self, who, head, (span){bytes->bytes + start, end - start}, line, &out);
    }
    text_free(bytes);
    *bytes = out;
    return goes_on && (self->sends_at <= now || play_wait_until(self, self->sends_at));
}
