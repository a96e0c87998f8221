/* Reads ordinary JSON in one pass, into storage that is used again for each text. */
#ifndef COPROTO_WIRE_PLAIN_JSON_H
#define COPROTO_WIRE_PLAIN_JSON_H

#include "coproto/json.h"
#include "coproto/limits.h"

#include <cjson/cJSON.h>

/* Room for a snapshot of 64 entries, with as many unknown members as known ones. */
enum { PLAIN_JSON_VALUES = 2048 };

typedef struct {
    cJSON values[PLAIN_JSON_VALUES];
    unsigned char text[COPROTO_MAX_LINE + 1]; /* a copy, which the tree's strings point into */
} plain_json_storage;

/* Gives what coproto_json_read would, but the tree lies in `storage` and must not be deleted. Returns
 * false for a text that does not fit, or that earns any remark other than COPROTO_JSON_TRAILING_CR. */
bool coproto_plain_json_read(plain_json_storage *storage, const char *text, size_t length,
                             coproto_json *json);

#endif
