#include "transcript/transcript.h"

#include "support/secrets.h"

#include <stdlib.h>
#include <string.h>

event event_of_message(event_kind kind, uint32_t connection, const char *bytes, size_t length,
                       coproto_delivery delivery) {
    size_t header = coproto_header_length(bytes, length);
    event made = {.kind = kind,
                  .connection = connection,
                  .message = {true, delivery != COPROTO_RELIABLE, (uint8_t)header},
                  .bytes = bytes + header,
                  .length = length - header};
    memcpy(made.message.header, bytes, header);
    return made;
}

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

static void hide_in_stream(transcript *record, uint32_t connection, event_kind direction) {
    text stream = {0};
    LIST(event *) parts = {0};
    for (event *each = record->events.items; each < record->events.items + record->events.count; each++) {
        if (each->kind == direction && each->connection == connection && each->length > 0) {
            text_add(&stream, each->bytes, each->length);
            LIST_ADD(parts, each);
        }
    }
    secrets_hide(stream.bytes, stream.length);
    for (size_t i = 0, offset = 0; i < parts.count; offset += parts.items[i++]->length) {
        memcpy((char *)parts.items[i]->bytes, stream.bytes + offset, parts.items[i]->length);
    }
    free(parts.items);
    text_free(&stream);
}

void transcript_hide_secrets(transcript *record) {
    uint32_t connections = 0;
    for (size_t i = 0; secrets_exist() && i < record->events.count; i++) {
        uint32_t connection = record->events.items[i].connection;
        connections = connection >= connections ? connection + 1 : connections;
    }
    for (uint32_t connection = 0; connection < connections; connection++) {
        hide_in_stream(record, connection, EVENT_SEND);
        hide_in_stream(record, connection, EVENT_RECEIVE);
    }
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
