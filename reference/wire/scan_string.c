/* JSON's strings: escapes and UTF-8. */
#include "characters.h"
#include "runs.h"
#include "scan.h"

/* U+100000 + `unit`, which cJSON passes through. Distinct names stay distinct. */
static void emit_stand_in(scanner *scan, uint32_t unit) {
    const unsigned char bytes[] = {0xF4, (unsigned char)(0x80 | unit >> 12),
                                   (unsigned char)(0x80 | (unit >> 6 & 0x3F)),
                                   (unsigned char)(0x80 | (unit & 0x3F))};
    scan_emit(scan, bytes, sizeof bytes);
}

/* Takes \uXXXX, if that comes next and its value is from `least` to `most`. */
static bool take_unit(scanner *scan, uint32_t least, uint32_t most, uint32_t *unit) {
    enum { LENGTH = 6 };
    if (scan->end - scan->at < LENGTH || memcmp(scan->at, "\\u", 2) != 0) {
        return false;
    }
    uint32_t value = 0;
    for (int i = 2; i < LENGTH; i++) {
        int digit = hex_value(scan->at[i]);
        if (digit < 0) {
            return false;
        }
        value = value << 4 | (uint32_t)digit;
    }
    if (value < least || value > most) {
        return false;
    }
    *unit = value;
    scan->at += LENGTH;
    return true;
}

static bool scan_unicode_escape(scanner *scan) {
    const unsigned char *from = scan->at;
    uint32_t unit, low;
    if (!take_unit(scan, 0, 0xFFFF, &unit)) {
        return false;
    }
    bool lone = is_surrogate(unit) && !(unit < 0xDC00 && take_unit(scan, 0xDC00, 0xDFFF, &low));
    if (lone || unit == 0) {
        scan_repair(scan, COPROTO_JSON_UNPORTABLE, from,
                    lone ? "a lone surrogate escape" : "a \\u0000 escape");
        emit_stand_in(scan, unit);
    } else {
        scan_emit_since(scan, from);
    }
    return true;
}

static void scan_escape(scanner *scan) {
    static const char LETTERS[] = "\"\\/bfnrt";
    if (scan_unicode_escape(scan)) {
        return;
    }
    const unsigned char *from = scan->at++;
    if (memchr(LETTERS, scan_peek(scan), sizeof LETTERS - 1) != NULL) {
        scan->at++;
        scan_emit_since(scan, from);
    } else {
        scan_repair(scan, COPROTO_JSON_NEAR, from, "a bad escape");
        scan_emit(scan, "\\\\", 2);
    }
}

/* A control character, or one beyond ASCII. */
static void scan_raw_character(scanner *scan) {
    const unsigned char *from = scan->at;
    uint32_t code;
    size_t length = utf8_decode(from, (size_t)(scan->end - from), &code);
    if (length == 0) {
        scan_repair(scan, COPROTO_JSON_NEAR, from, "invalid UTF-8");
    } else if (code < ' ') {
        scan_repair(scan, COPROTO_JSON_NEAR, from, "a raw control character in a string");
    }
    if (length == 0 || code == 0) {
        emit_stand_in(scan, *scan->at++);
    } else {
        scan->at += length;
        scan_emit_since(scan, from);
    }
}

bool coproto_scan_string(scanner *scan) {
    for (const unsigned char *from = scan->at++;; from = scan->at) {
        scan->at = skip_plain_characters(scan->at, scan->end);
        int c = scan_peek(scan);
        if (c == '"') {
            scan->at++;
            scan_emit_since(scan, from);
            return true;
        }
        if (c == SCAN_END) {
            return scan_fail(scan, NULL);
        }
        scan_emit_since(scan, from);
        if (c == '\\') {
            scan_escape(scan);
        } else {
            scan_raw_character(scan);
        }
    }
}
