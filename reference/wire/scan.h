/* The strict scan that goes before cJSON. Run again with `copy` set, it writes the same text in a
 * form that cJSON reads correctly. */
#ifndef COPROTO_WIRE_SCAN_H
#define COPROTO_WIRE_SCAN_H

#include "coproto/json.h"

#include <string.h>

enum {
    SCAN_END = -1,
    SCAN_GROWTH = 4 /* a repaired copy is at most this many times as long */
};

#define SCAN_TRAILING_CR "a CR ends the line"

typedef struct {
    const unsigned char *start, *at, *end;
    size_t depth;
    coproto_json *json;
    unsigned char *spellings; /* gets the coproto_spelling of each kept number, in order */
    bool needs_repair;
    char *copy; /* the end of the repaired copy so far, or NULL */
} scanner;

/* These return false if the text is broken. */
bool coproto_scan_text(scanner *scan);
bool coproto_scan_string(scanner *scan);
bool coproto_scan_number(scanner *scan);

static inline int scan_peek(const scanner *scan) {
    return scan->at < scan->end ? *scan->at : SCAN_END;
}

static inline bool scan_take(scanner *scan, const char *word) {
    size_t length = strlen(word);
    if ((size_t)(scan->end - scan->at) < length || memcmp(scan->at, word, length) != 0) {
        return false;
    }
    scan->at += length;
    return true;
}

static inline bool scan_is_kept(const scanner *scan) {
    return scan->depth <= COPROTO_JSON_KEPT_DEPTH;
}

static inline void scan_emit(scanner *scan, const void *bytes, size_t length) {
    if (scan->copy != NULL && scan_is_kept(scan)) {
        memcpy(scan->copy, bytes, length);
        scan->copy += length;
    }
}

static inline void scan_emit_since(scanner *scan, const unsigned char *from) {
    scan_emit(scan, from, (size_t)(scan->at - from));
}

/* Keeps the first of each remark. */
static inline void scan_remark(scanner *scan, coproto_json_remark remark, const unsigned char *where,
                               const char *message) {
    if (!coproto_json_has(scan->json, remark)) {
        scan->json->remarks[remark].message = message;
        scan->json->remarks[remark].position = (size_t)(where - scan->start) + 1;
    }
}

/* A remark on something that cJSON must not see as it is. */
static inline void scan_repair(scanner *scan, coproto_json_remark remark, const unsigned char *where,
                               const char *message) {
    scan_remark(scan, remark, where, message);
    scan->needs_repair = true;
}

/* At the end of the text, the reason is always the same and `message` is not used. */
static inline bool scan_fail(scanner *scan, const char *message) {
    scan_remark(scan, COPROTO_JSON_BROKEN, scan->at, scan->at < scan->end ? message : "the JSON is cut off");
    return false;
}

#endif
