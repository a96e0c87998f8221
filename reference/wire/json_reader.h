/* What the parts of the JSON reader share: its place in the text, its remarks and its memory. */
#ifndef COPROTO_WIRE_JSON_READER_H
#define COPROTO_WIRE_JSON_READER_H

#include "coproto/json.h"

#include <cjson/cJSON.h>
#include <stdalign.h>
#include <string.h>

enum { END_OF_TEXT = -1 };

/* To cJSON this is an item like its own, which it can change and free. */
typedef struct json_node {
    cJSON item;
    union {
        unsigned spelling;        /* of a number */
        struct json_node *parent; /* of a list or object, until its closing bracket */
    };
} json_node;

/* Memory that is handed out from its end, and never freed piece by piece. Both ends are aligned for a
 * json_node. */
typedef struct {
    unsigned char *bytes;
    size_t size;
} json_arena;

typedef struct {
    const unsigned char *start, *at, *end;
    json_node *open; /* the innermost list or object that has not been closed */
    size_t depth;
    coproto_json *json;
    json_arena arena; /* empty for cJSON's allocator */
    char *text_copy;  /* in the arena, for plain strings to point into; NULL without one */
    bool repeated_name, out_of_memory;
} json_reader;

/* coproto_json_read, with the tree in `arena` if that has bytes. Such a tree must not be deleted, and a
 * full arena counts as a want of memory. */
bool coproto_json_read_in(json_arena arena, const char *text, size_t length, coproto_json *json);

/* Starts at the value's first byte, and returns false if the text is broken. */
bool coproto_json_read_number(json_reader *reader, json_node *node);

/* Compares the object's own names. Returns false when memory runs out. */
bool coproto_json_find_repeat(const cJSON *object, bool *found);

static inline void *reader_allocate(json_reader *reader, size_t size) {
    json_arena *arena = &reader->arena;
    size_t aligned = (size + alignof(json_node) - 1) / alignof(json_node) * alignof(json_node);
    if (aligned <= arena->size) {
        arena->size -= aligned;
        return arena->bytes + arena->size;
    }
    void *block = arena->bytes == NULL ? cJSON_malloc(size) : NULL;
    reader->out_of_memory = block == NULL;
    return block;
}

static inline int reader_peek(const json_reader *reader) {
    return reader->at < reader->end ? *reader->at : END_OF_TEXT;
}

static inline bool reader_take(json_reader *reader, const char *word) {
    size_t length = strlen(word);
    if ((size_t)(reader->end - reader->at) < length || memcmp(reader->at, word, length) != 0) {
        return false;
    }
    reader->at += length;
    return true;
}

/* Keeps the first of each remark. */
static inline void reader_remark(json_reader *reader, coproto_json_remark remark, const unsigned char *where,
                                 const char *message) {
    if (!coproto_json_has(reader->json, remark)) {
        reader->json->remarks[remark].message = message;
        reader->json->remarks[remark].position = (size_t)(where - reader->start) + 1;
    }
}

/* At the end of the text, the reason is always the same and `message` is not used. */
static inline bool reader_fail(json_reader *reader, const char *message) {
    reader_remark(reader, COPROTO_JSON_BROKEN, reader->at,
                  reader->at < reader->end ? message : "the JSON is cut off");
    return false;
}

#endif
