#include "plain_json.h"

#include "decimal.h"
#include "repeats.h"
#include "runs.h"
#include "scan.h"

typedef struct {
    unsigned char *end; /* holds a NUL, which stops every loop */
    cJSON *unused, *values_end;
} reader;

/* Each read_ function returns the place after what it has read, or NULL to give up on the text. */
static unsigned char *read_value(reader *from, unsigned char *at, cJSON *item, int depth);

static inline unsigned char *skip_blanks(unsigned char *at) {
    while (*at == ' ' || *at == '\t') {
        at++;
    }
    return at;
}

/* Leaves an escape, an exponent or the like to the strict scan and cJSON. A string is decoded over its own
 * text, which is never the shorter. */
static unsigned char *read_rare_scalar(const reader *from, unsigned char *at, cJSON *item) {
    coproto_json remarks = {0};
    unsigned char spelling = 0;
    scanner scan = {.start = at, .at = at, .end = from->end, .json = &remarks, .spellings = &spelling};
    if (!(*at == '"' ? coproto_scan_string(&scan) : coproto_scan_number(&scan)) || scan.needs_repair) {
        return NULL;
    }
    size_t length = (size_t)(scan.at - at);
    cJSON *parsed = cJSON_ParseWithLength((const char *)at, length);
    if (parsed == NULL) {
        return NULL;
    }
    item->valuedouble = parsed->valuedouble;
    item->valueint = spelling;
    if (parsed->valuestring != NULL) {
        item->valuestring = memcpy(at, parsed->valuestring, strlen(parsed->valuestring) + 1);
    }
    cJSON_Delete(parsed);
    return at + length;
}

static inline unsigned char *read_string(const reader *from, unsigned char *at, cJSON *item) {
    unsigned char *stop = at + (skip_plain_characters(at + 1, from->end) - at);
    if (*stop != '"') {
        return read_rare_scalar(from, at, item);
    }
    *stop = '\0';
    item->valuestring = (char *)at + 1;
    return stop + 1;
}

/* Past DECIMAL_MAX_DIGITS, *digits wraps around. */
static inline size_t append_digits(const unsigned char *at, uint64_t *digits) {
    size_t count = 0;
    for (; at[count] >= '0' && at[count] <= '9'; count++) {
        *digits = *digits * 10 + (uint64_t)(at[count] - '0');
    }
    return count;
}

static inline unsigned char *read_number(const reader *from, unsigned char *at, cJSON *item) {
    bool negative = *at == '-';
    unsigned char *first = at + negative;
    uint64_t digits = 0;
    size_t whole = append_digits(first, &digits);
    bool has_point = first[whole] == '.';
    size_t places = has_point ? append_digits(first + whole + 1, &digits) : 0;
    unsigned char *after = first + whole + has_point + places;
    bool well_formed = (whole == 1 || (whole > 1 && *first != '0')) && has_point == (places > 0);
    double magnitude;
    if (!well_formed || *after == 'e' || *after == 'E' || whole + places > DECIMAL_MAX_DIGITS ||
        !decimal_to_double(digits, places, &magnitude)) {
        return read_rare_scalar(from, at, item);
    }
    item->valuedouble = negative ? -magnitude : magnitude;
    item->valueint = has_point ? COPROTO_SPELLED_AS_FLOAT : 0;
    return after;
}

static inline unsigned char *read_word(unsigned char *at, const char *word) {
    return strncmp((const char *)at, word, strlen(word)) == 0 ? at + strlen(word) : NULL;
}

/* Reads the colon too. */
static inline unsigned char *read_name(const reader *from, unsigned char *at, cJSON *item) {
    if (*at != '"' || (at = read_string(from, at, item)) == NULL) {
        return NULL;
    }
    item->string = item->valuestring;
    item->valuestring = NULL;
    at = skip_blanks(at);
    return *at == ':' ? skip_blanks(at + 1) : NULL;
}

/* Links it as cJSON does: the first child's `prev` is the last child. */
static inline cJSON *add_child(reader *from, cJSON *parent, cJSON *last) {
    cJSON *item = from->unused++;
    *item = (cJSON){.prev = last};
    *(last != NULL ? &last->next : &parent->child) = item;
    parent->child->prev = item;
    return item;
}

static unsigned char *read_children(reader *from, unsigned char *at, cJSON *parent, int depth) {
    bool object = parent->type == cJSON_Object;
    unsigned char closer = object ? '}' : ']';
    at = skip_blanks(at + 1);
    if (*at == closer) {
        return at + 1;
    }
    for (cJSON *item = NULL; from->unused < from->values_end; at = skip_blanks(at + 1)) {
        item = add_child(from, parent, item);
        if ((object && (at = read_name(from, at, item)) == NULL) ||
            (at = read_value(from, at, item, depth)) == NULL) {
            return NULL;
        }
        at = skip_blanks(at);
        if (*at != ',') {
            return *at == closer && (!object || coproto_names_are_distinct(parent)) ? at + 1 : NULL;
        }
    }
    return NULL;
}

static inline unsigned char *read_value(reader *from, unsigned char *at, cJSON *item, int depth) {
    switch (*at) {
    case '"':
        item->type = cJSON_String;
        return read_string(from, at, item);
    case '{':
    case '[':
        item->type = *at == '{' ? cJSON_Object : cJSON_Array;
        return depth < COPROTO_JSON_PORTABLE_DEPTH ? read_children(from, at, item, depth + 1) : NULL;
    case 't':
        item->type = cJSON_True;
        item->valueint = 1;
        return read_word(at, "true");
    case 'f':
        item->type = cJSON_False;
        return read_word(at, "false");
    case 'n':
        item->type = cJSON_NULL;
        return read_word(at, "null");
    default:
        item->type = cJSON_Number;
        return read_number(from, at, item);
    }
}

bool coproto_plain_json_read(plain_json_storage *storage, const char *text, size_t length,
                             coproto_json *json) {
    if (length == 0 || length > COPROTO_MAX_LINE) {
        return false;
    }
    *json = (coproto_json){.tree = storage->values};
    if (text[length - 1] == '\r') {
        json->remarks[COPROTO_JSON_TRAILING_CR].message = SCAN_TRAILING_CR;
        json->remarks[COPROTO_JSON_TRAILING_CR].position = length--;
    }
    memcpy(storage->text, text, length);
    reader from = {storage->text + length, storage->values + 1, storage->values + PLAIN_JSON_VALUES};
    *from.end = '\0';
    *json->tree = (cJSON){0};
    unsigned char *after = read_value(&from, skip_blanks(storage->text), json->tree, 0);
    return after != NULL && skip_blanks(after) == from.end;
}
