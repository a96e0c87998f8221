/* The JSON patterns of expectations. */
#ifndef SCRIPT_PATTERN_H
#define SCRIPT_PATTERN_H

#include "support/text.h"

#include <cjson/cJSON.h>
#include <coproto/packet.h>

enum { PATTERN_MAX_LIST = 128 };

/* Takes an expanded text. Returns a tree for cJSON_Delete, or NULL with the reason in `cause`. */
cJSON *pattern_parse(const text *source, text *cause);
/* COPROTO_NO_PACKET if it names no type. */
coproto_type pattern_type(const cJSON *pattern);
/* The rule that asks for packets of a type, or COPROTO_RULE_NONE. */
coproto_rule pattern_main_rule(coproto_type type);

#endif
