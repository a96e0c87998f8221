#include "support/forwarded_size.h"

#include <ctype.h>
#include <stdbool.h>

enum { ADDED_MEMBERS = 1024, ADDED_TO_ENTRY = 100, WIDEST_NUMBER = 26, WIDEST_ESCAPE = 6 };

size_t forwarded_size_bound(const char *line, size_t length, size_t npc_count) {
    size_t size = ADDED_MEMBERS + ADDED_TO_ENTRY * npc_count;
    bool in_string = false;
    bool in_number = false;
    for (size_t i = 0; i < length; i++) {
        unsigned char byte = (unsigned char)line[i];
        if (byte == '"') {
            in_string = !in_string;
            size++;
        } else if (in_string) {
            size += isalnum(byte) || byte == ' ' ? 1 : WIDEST_ESCAPE;
            i += byte == '\\';
        } else if (isdigit(byte) || (in_number && byte == '.')) {
            size += in_number ? 1 : WIDEST_NUMBER;
        } else if (!isspace(byte)) {
            size += 2;
        }
        in_number = !in_string && (isdigit(byte) || byte == '.');
    }
    return size;
}
