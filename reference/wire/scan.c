/* JSON's structure: white space, lists, objects and literals. */
#include "scan.h"

#include "coproto/limits.h"
#include "runs.h"

#include <limits.h>

/* No line within the limit can close more levels. */
enum { MAX_DEPTH = COPROTO_MAX_LINE / 2 };

/* A bit for each open level: set for an object, clear for a list. */
typedef struct {
    unsigned char bits[MAX_DEPTH / CHAR_BIT];
} nesting;

static bool skip_comment(scanner *scan) {
    const unsigned char *from = scan->at;
    if (scan_take(scan, "//")) {
        while (scan->at < scan->end && *scan->at != '\n') {
            scan->at++;
        }
        return true;
    }
    if (scan_take(scan, "/*")) {
        for (; scan->at < scan->end; scan->at++) {
            if (scan_take(scan, "*/")) {
                return true;
            }
        }
    }
    scan->at = from;
    return false;
}

static void skip_space(scanner *scan) {
    const unsigned char *here = scan->at++;
    if (*here == '\r' && scan->at == scan->end) {
        scan_remark(scan, COPROTO_JSON_TRAILING_CR, here, SCAN_TRAILING_CR);
    } else if (*here == '\r' || *here == '\n') {
        scan_remark(scan, COPROTO_JSON_INNER_LINE_BREAK, here, "a line break as white space");
    } else if (*here != ' ' && *here != '\t') {
        scan_repair(scan, COPROTO_JSON_NEAR, here, "a control character as white space");
    }
}

static int skip_to_token(scanner *scan) {
    while (scan->at < scan->end) {
        const unsigned char *here = scan->at;
        if (*here <= ' ') {
            skip_space(scan);
        } else if (skip_comment(scan)) {
            scan_repair(scan, COPROTO_JSON_NEAR, here, "a comment");
        } else {
            return *here;
        }
    }
    return SCAN_END;
}

/* The first byte of the next token. Most tokens follow the last one at once. */
static inline int peek_token(scanner *scan) {
    int c = scan_peek(scan);
    return c > ' ' && c != '/' ? c : skip_to_token(scan);
}

static bool open_level(scanner *scan, nesting *levels) {
    if (scan->depth == MAX_DEPTH) {
        return scan_fail(scan, "more brackets than a line can close");
    }
    if (scan->depth == COPROTO_JSON_PORTABLE_DEPTH) {
        scan_repair(scan, COPROTO_JSON_UNPORTABLE, scan->at, "nesting deeper than 32");
    }
    unsigned char *byte = &levels->bits[scan->depth / CHAR_BIT];
    unsigned bit = 1u << scan->depth % CHAR_BIT;
    unsigned outer = bit == 1 ? 0 : *byte & (bit - 1);
    *byte = (unsigned char)(*scan->at == '{' ? outer | bit : outer);
    scan_emit(scan, scan->at++, 1);
    scan->depth++;
    return true;
}

static bool in_object(const scanner *scan, const nesting *levels) {
    size_t level = scan->depth - 1;
    return (levels->bits[level / CHAR_BIT] >> level % CHAR_BIT & 1) != 0;
}

/* Most strings need no closer look. */
static inline bool scan_string(scanner *scan) {
    const unsigned char *from = scan->at;
    const unsigned char *stop = skip_plain_characters(from + 1, scan->end);
    if (stop == scan->end || *stop != '"') {
        return coproto_scan_string(scan);
    }
    scan->at = stop + 1;
    scan_emit_since(scan, from);
    return true;
}

static bool scan_scalar(scanner *scan, int first) {
    const unsigned char *from = scan->at;
    if (first == '"') {
        return scan_string(scan);
    }
    if (first >= 'a' && (scan_take(scan, "true") || scan_take(scan, "false") || scan_take(scan, "null"))) {
        scan_emit_since(scan, from);
        return true;
    }
    return coproto_scan_number(scan);
}

static bool scan_name(scanner *scan) {
    if (scan_peek(scan) != '"') {
        return scan_fail(scan, "expected a member name in double quotes");
    }
    if (!scan_string(scan)) {
        return false;
    }
    if (peek_token(scan) != ':') {
        return scan_fail(scan, "expected ':'");
    }
    scan_emit(scan, scan->at++, 1);
    return true;
}

/* Passes closing brackets, a comma and a name, up to the next value or the end of the outermost. */
static bool seek_value(scanner *scan, const nesting *levels, bool just_opened) {
    for (; scan->depth > 0; just_opened = false) {
        bool object = in_object(scan, levels);
        const unsigned char *comma = !just_opened && peek_token(scan) == ',' ? scan->at++ : NULL;
        if (peek_token(scan) != (object ? '}' : ']')) {
            if (comma != NULL) {
                scan_emit(scan, comma, 1);
            } else if (!just_opened) {
                return scan_fail(scan, object ? "expected ',' or '}'" : "expected ',' or ']'");
            }
            return !object || scan_name(scan);
        }
        if (comma != NULL) {
            scan_repair(scan, COPROTO_JSON_NEAR, comma, "a trailing comma");
        }
        scan->depth--;
        scan_emit(scan, scan->at++, 1);
    }
    return true;
}

bool coproto_scan_text(scanner *scan) {
    nesting levels;
    if (scan_take(scan, "\xEF\xBB\xBF")) {
        scan_repair(scan, COPROTO_JSON_BYTE_ORDER_MARK, scan->start, "a byte-order mark");
    }
    do {
        int c = peek_token(scan);
        bool opens = c == '{' || c == '[';
        if (!(opens ? open_level(scan, &levels) : scan_scalar(scan, c)) ||
            !seek_value(scan, &levels, opens)) {
            return false;
        }
    } while (scan->depth > 0);
    return peek_token(scan) == SCAN_END || scan_fail(scan, "text after the end of the JSON");
}
