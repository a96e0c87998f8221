/* A JSON reader that knows exactly RFC 8259 in UTF-8, and still decodes what is merely near it. */
#ifndef COPROTO_JSON_H
#define COPROTO_JSON_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    COPROTO_JSON_PORTABLE_DEPTH = 32,  /* the outermost list or object is level 1 */
    COPROTO_JSON_PORTABLE_NUMBER = 63, /* characters */
    COPROTO_JSON_KEPT_DEPTH = 128      /* deeper lists and objects are checked, but decoded as empty */
};

/* What can be said about a text. It is RFC 8259 unless one of the first five applies. */
typedef enum {
    COPROTO_JSON_BLANK,
    COPROTO_JSON_BROKEN,     /* not even near-JSON */
    COPROTO_JSON_NON_FINITE, /* a bare NaN, Infinity or -Infinity */
    COPROTO_JSON_NEAR,       /* bad UTF-8, escape or number, control character, last comma, comment */
    COPROTO_JSON_BYTE_ORDER_MARK,
    COPROTO_JSON_REPEATED_NAME,
    COPROTO_JSON_UNPORTABLE, /* \u0000, a lone surrogate, or deep nesting */
    COPROTO_JSON_INNER_LINE_BREAK,
    COPROTO_JSON_TRAILING_CR,
    COPROTO_JSON_REMARK_COUNT
} coproto_json_remark;

/* How a number was written. */
typedef enum {
    COPROTO_SPELLED_AS_FLOAT = 1, /* with a fraction or an exponent */
    COPROTO_SPELLED_LONG = 2,     /* past COPROTO_JSON_PORTABLE_NUMBER */
    COPROTO_SPELLED_AS_WORD = 4   /* NaN or Infinity; decoded as infinite */
} coproto_spelling;

typedef struct {
    /* NULL if the text is blank or broken. Otherwise it is what cJSON's parser gives wherever that is right,
     * in any locale, and every cJSON function works on it. Its strings are valid UTF-8: a NUL, a lone
     * surrogate or a stray byte N becomes the private-use character U+100000 + N. A bad escape keeps its
     * backslash. */
    struct cJSON *tree;
    struct {
        const char *message; /* constant text; NULL if the remark does not apply */
        size_t position;     /* its first byte, from 1; 0 if it has no one place */
    } remarks[COPROTO_JSON_REMARK_COUNT];
} coproto_json;

/* Returns false, with no tree, only when memory runs out. Free the tree with cJSON_Delete. */
bool coproto_json_read(const char *text, size_t length, coproto_json *json);

/* The coproto_spelling bits of a number; 0 for a plain integer, and for an item that is no number. `item`
 * must be one that this library has read: a copy, or an item that cJSON made, has no spelling to ask for. */
unsigned coproto_json_spelling(const struct cJSON *item);

static inline bool coproto_json_has(const coproto_json *json, coproto_json_remark remark) {
    return json->remarks[remark].message != NULL;
}

#ifdef __cplusplus
}
#endif
#endif
