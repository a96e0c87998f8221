#include "transcript/transcript.h"

#include <stdlib.h>
#include <string.h>

void transcript_add(transcript *record, const event *happened) {
    event kept = *happened;
    kept.bytes = memory_copy(happened->bytes, happened->length);
    LIST_ADD(record->events, kept);
}

size_t transcript_forget(transcript *record, size_t count) {
    size_t bytes = 0;
    for (size_t i = 0; i < count; i++) {
        bytes += record->events.items[i].length;
        free((char *)record->events.items[i].bytes);
    }
    record->events.count -= count;
    memmove(record->events.items, record->events.items + count, record->events.count * sizeof(event));
    record->lacks_beginning = true;
    return bytes;
}

void transcript_set_name(transcript *record, uint32_t connection, const char *name) {
    while (record->names.count <= connection) {
        LIST_ADD(record->names, NULL);
    }
    free(record->names.items[connection]);
    record->names.items[connection] = memory_copy(name, strlen(name));
}

const char *transcript_name(const transcript *record, uint32_t connection) {
    return connection < record->names.count ? record->names.items[connection] : NULL;
}

bool transcript_has(const transcript *record, event_kind kind) {
    for (size_t i = 0; i < record->events.count; i++) {
        if (record->events.items[i].kind == kind) {
            return true;
        }
    }
    return false;
}

void transcript_free(transcript *record) {
    for (size_t i = 0; i < record->events.count; i++) {
        free((char *)record->events.items[i].bytes);
    }
    for (size_t i = 0; i < record->names.count; i++) {
        free(record->names.items[i]);
    }
    free(record->events.items);
    free(record->names.items);
    *record = (transcript){0};
}
