#include "mutator/mutator.h"

#include "mutator/values.h"

#include <string.h>

typedef struct {
    const char *start, *end;
} slice;

static size_t length_of(slice part) {
    return (size_t)(part.end - part.start);
}

static slice pick_line(slice input, random_source *source) {
    const char *inside = input.start + random_below(source, length_of(input) + 1);
    slice line = {inside, inside};
    while (line.start > input.start && line.start[-1] != '\n') {
        line.start--;
    }
    while (line.end < input.end && *line.end != '\n') {
        line.end++;
    }
    return line;
}

static const char *find_quoted(slice within, const char *name, const char *after) {
    text quoted = {0};
    text_printf(&quoted, "\"%s\"%s", name, after);
    const char *found = memmem(within.start, length_of(within), quoted.bytes, quoted.length);
    text_free(&quoted);
    return found;
}

static const coproto_descriptor *descriptor_of(slice line, random_source *source) {
    COPROTO_FOR_EACH_TYPE(type) {
        const coproto_descriptor *descriptor = coproto_describe(type);
        if (!coproto_is_declared(type) && find_quoted(line, descriptor->name, "") != NULL) {
            return descriptor->entries != NULL && random_one_in(source, 2) ? descriptor->entries : descriptor;
        }
    }
    return NULL;
}

const char *mutator_member_end(const char *at, const char *end) {
    int depth = 0;
    for (bool quoted = false; at < end; at++) {
        if (quoted && *at == '\\' && at + 1 < end) {
            at++;
        } else if (*at == '"') {
            quoted = !quoted;
        } else if (!quoted) {
            depth += (*at == '[' || *at == '{') - (*at == ']' || *at == '}');
            if (depth < 0 || (depth == 0 && *at == ',')) {
                break;
            }
        }
    }
    return at;
}

static slice member_at(const char *name, const char *end) {
    return (slice){name, mutator_member_end(name, end)};
}

/* Writes what takes the place of the part of the line that it returns. */
static slice change_member(text *out, slice line, const coproto_descriptor *descriptor,
                           random_source *source) {
    const char *brace = memchr(line.start, '{', length_of(line));
    slice at_start = brace != NULL ? (slice){brace + 1, brace + 1} : (slice){line.end, line.end};
    if (descriptor->field_count == 0 || random_one_in(source, 8)) {
        text_add_string(out, "\"other\":");
        values_add_anything(out, source);
        text_add_string(out, ",");
        return at_start;
    }
    const coproto_field *field = &descriptor->fields[random_below(source, descriptor->field_count)];
    const char *name = find_quoted(line, coproto_field_name(field), ":");
    if (name != NULL && random_one_in(source, 8)) {
        text_add_string(out, "\"gone\":0");
        return member_at(name, line.end);
    }
    values_add_member(out, field, !random_one_in(source, 3), source);
    if (name != NULL && !random_one_in(source, 16)) {
        return member_at(name, line.end);
    }
    text_add_string(out, ",");
    return at_start;
}

static slice change_line(text *out, slice input, random_source *source) {
    slice line = pick_line(input, source);
    const coproto_descriptor *descriptor = descriptor_of(line, source);
    bool has_many = length_of(line) < length_of(input);
    if (has_many && random_one_in(source, 3)) {
        slice copied = pick_line(input, source);
        text_add(out, copied.start, length_of(copied));
        text_add_string(out, "\n");
        return (slice){line.start, random_one_in(source, 3) ? line.end : line.start};
    }
    if (descriptor != NULL && !random_one_in(source, 16)) {
        return change_member(out, line, descriptor, source);
    }
    const char *brace = memchr(line.start, '{', length_of(line));
    bool keeps_type = descriptor != NULL && !descriptor->is_entry && !has_many;
    values_add_object(out, keeps_type ? descriptor : values_any_type(source), source);
    return (slice){brace != NULL ? brace : line.end, line.end};
}

size_t mutate_lines(uint8_t *input, size_t size, size_t capacity, uint64_t seed) {
    random_source source = {seed};
    char *bytes = (char *)input;
    text added = {0};
    slice replaced = change_line(&added, (slice){bytes, bytes + size}, &source);
    size_t head = (size_t)(replaced.start - bytes);
    size_t new_size = size - length_of(replaced) + added.length;
    if (new_size <= capacity) {
        memmove(bytes + head + added.length, replaced.end, size - head - length_of(replaced));
        memcpy(bytes + head, added.bytes, added.length);
    }
    text_free(&added);
    return new_size <= capacity ? new_size : 0;
}
