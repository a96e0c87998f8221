/* JSON that a user wrote. It has to be RFC 8259, with no name twice in an object. */
#ifndef DIALECT_STRICT_JSON_H
#define DIALECT_STRICT_JSON_H

#include "support/text.h"

#include <cjson/cJSON.h>

/* The caller deletes the tree. On a mistake it is NULL, and `*line` counts from 1. */
cJSON *strict_json_read(const char *source, unsigned *line, text *cause);
/* Where an item of that tree starts. */
unsigned strict_json_line(const char *source, const cJSON *tree, const cJSON *item);
/* The place after the string whose opening quote is at `quote`, or the end of the text. */
const char *strict_json_string_end(const char *quote);

#endif
