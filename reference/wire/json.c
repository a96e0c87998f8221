/* JSON's structure: white space, lists, objects and literals. One pass checks the text and builds the tree,
 * without recursion. */
#include "coproto/limits.h"
#include "json_reader.h"
#include "json_string.h"

/* No line within the limit can close more levels. */
enum { MAX_DEPTH = COPROTO_MAX_LINE / 2 };

static bool skip_comment(json_reader *reader) {
    const unsigned char *from = reader->at;
    if (reader_take(reader, "//")) {
        while (reader->at < reader->end && *reader->at != '\n') {
            reader->at++;
        }
        return true;
    }
    if (reader_take(reader, "/*")) {
        for (; reader->at < reader->end; reader->at++) {
            if (reader_take(reader, "*/")) {
                return true;
            }
        }
    }
    reader->at = from;
    return false;
}

static void skip_space(json_reader *reader) {
    const unsigned char *here = reader->at++;
    if (*here == ' ' || *here == '\t') {
        return;
    }
    if (*here == '\r' && reader->at == reader->end) {
        reader_remark(reader, COPROTO_JSON_TRAILING_CR, here, "a CR ends the line");
    } else if (*here == '\r' || *here == '\n') {
        reader_remark(reader, COPROTO_JSON_INNER_LINE_BREAK, here, "a line break as white space");
    } else {
        reader_remark(reader, COPROTO_JSON_NEAR, here, "a control character as white space");
    }
}

static int skip_to_token(json_reader *reader) {
    while (reader->at < reader->end) {
        const unsigned char *here = reader->at;
        if (*here <= ' ') {
            skip_space(reader);
        } else if (*here == '/' && skip_comment(reader)) {
            reader_remark(reader, COPROTO_JSON_NEAR, here, "a comment");
        } else {
            return *here;
        }
    }
    return END_OF_TEXT;
}

/* The first byte of the next token. Most tokens follow the last one at once, or after a space. */
static inline int peek_token(json_reader *reader) {
    for (; reader->at < reader->end; reader->at++) {
        int c = *reader->at;
        if (c > ' ' && c != '/') {
            return c;
        }
        if (c != ' ') {
            return skip_to_token(reader);
        }
    }
    return END_OF_TEXT;
}

static void discard(const json_reader *reader, cJSON **items) {
    if (reader->arena.bytes == NULL) {
        cJSON_Delete(*items);
    }
    *items = NULL;
}

/* Adds a node to the open list or object, or as the root. As in cJSON, the first child's `prev` is the last.
 */
static inline json_node *add_node(json_reader *reader) {
    json_node *node = reader_allocate(reader, sizeof *node);
    if (node == NULL) {
        return NULL;
    }
    *node = (json_node){0};
    cJSON *item = &node->item;
    if (reader->open == NULL) {
        reader->json->tree = item;
    } else if (reader->open->item.child == NULL) {
        reader->open->item.child = item->prev = item;
    } else {
        cJSON *first = reader->open->item.child;
        item->prev = first->prev;
        item->prev->next = first->prev = item;
    }
    return node;
}

static bool open_level(json_reader *reader, json_node *node) {
    if (reader->depth == MAX_DEPTH) {
        return reader_fail(reader, "more brackets than a line can close");
    }
    if (reader->depth == COPROTO_JSON_PORTABLE_DEPTH) {
        reader_remark(reader, COPROTO_JSON_UNPORTABLE, reader->at, "nesting deeper than 32");
    }
    node->item.type = *reader->at++ == '{' ? cJSON_Object : cJSON_Array;
    node->parent = reader->open;
    reader->open = node;
    reader->depth++;
    return true;
}

/* Empties a level that is too deep to keep, because cJSON and other users of a tree recurse. */
static void leave_level(json_reader *reader) {
    if (reader->depth > COPROTO_JSON_KEPT_DEPTH) {
        discard(reader, &reader->open->item.child);
    }
    reader->open = reader->open->parent;
    reader->depth--;
}

static bool close_level(json_reader *reader) {
    const cJSON *closed = &reader->open->item;
    if (closed->type == cJSON_Object && !reader->repeated_name &&
        !coproto_json_find_repeat(closed, &reader->repeated_name)) {
        reader->out_of_memory = true;
        return false;
    }
    reader->at++;
    leave_level(reader);
    return true;
}

static bool read_scalar(json_reader *reader, json_node *node, int first) {
    cJSON *item = &node->item;
    if (first == '"') {
        item->type = cJSON_String;
        item->valuestring = read_string(reader);
        return item->valuestring != NULL;
    }
    if (first == 't' && reader_take(reader, "true")) {
        item->type = cJSON_True;
        item->valueint = 1;
    } else if (first == 'f' && reader_take(reader, "false")) {
        item->type = cJSON_False;
    } else if (first == 'n' && reader_take(reader, "null")) {
        item->type = cJSON_NULL;
    } else {
        return coproto_json_read_number(reader, node);
    }
    return true;
}

/* Reads the colon too. */
static bool read_name(json_reader *reader, json_node *node) {
    if (reader_peek(reader) != '"') {
        return reader_fail(reader, "expected a member name in double quotes");
    }
    node->item.string = read_string(reader);
    if (node->item.string == NULL) {
        return false;
    }
    if (peek_token(reader) != ':') {
        return reader_fail(reader, "expected ':'");
    }
    reader->at++;
    return true;
}

static bool in_object(const json_reader *reader) {
    return reader->open != NULL && reader->open->item.type == cJSON_Object;
}

/* A scalar or an opening bracket, after its name if it has one. */
static bool read_element(json_reader *reader) {
    json_node *node = add_node(reader);
    if (node == NULL || (in_object(reader) && !read_name(reader, node))) {
        return false;
    }
    int first = peek_token(reader);
    return first == '{' || first == '[' ? open_level(reader, node) : read_scalar(reader, node, first);
}

/* Passes closing brackets and a comma, up to the next element or the end of the outermost. */
static bool seek_element(json_reader *reader) {
    while (reader->open != NULL) {
        bool object = in_object(reader), empty = reader->open->item.child == NULL;
        const unsigned char *comma = NULL;
        int next = peek_token(reader);
        if (next == ',' && !empty) {
            comma = reader->at++;
            next = peek_token(reader);
        }
        if (next != (object ? '}' : ']')) {
            return empty || comma != NULL ||
                   reader_fail(reader, object ? "expected ',' or '}'" : "expected ',' or ']'");
        }
        if (comma != NULL) {
            reader_remark(reader, COPROTO_JSON_NEAR, comma, "a trailing comma");
        }
        if (!close_level(reader)) {
            return false;
        }
    }
    return true;
}

static bool read_text(json_reader *reader) {
    if (reader_take(reader, "\xEF\xBB\xBF")) {
        reader_remark(reader, COPROTO_JSON_BYTE_ORDER_MARK, reader->start, "a byte-order mark");
    }
    do {
        if (!read_element(reader) || !seek_element(reader)) {
            return false;
        }
    } while (reader->open != NULL);
    return peek_token(reader) == END_OF_TEXT || reader_fail(reader, "text after the end of the JSON");
}

/* One copy of the whole text is quicker than one of each string. */
static bool copy_into_arena(json_reader *reader) {
    if (reader->arena.bytes == NULL) {
        return true;
    }
    size_t length = (size_t)(reader->end - reader->start);
    reader->text_copy = reader_allocate(reader, length);
    if (reader->text_copy != NULL) {
        memcpy(reader->text_copy, reader->start, length);
    }
    return reader->text_copy != NULL;
}

static bool is_blank(const char *text, size_t length) {
    for (size_t i = 0; i < length; i++) {
        if (text[i] != ' ' && text[i] != '\t' && text[i] != '\r' && text[i] != '\n') {
            return false;
        }
    }
    return true;
}

bool coproto_json_read_in(json_arena arena, const char *text, size_t length, coproto_json *json) {
    *json = (coproto_json){0};
    if (is_blank(text, length)) {
        json->remarks[COPROTO_JSON_BLANK].message = "a blank line";
        return true;
    }
    const unsigned char *bytes = (const unsigned char *)text;
    json_reader reader = {.start = bytes, .at = bytes, .end = bytes + length, .json = json, .arena = arena};
    if (!copy_into_arena(&reader) || !read_text(&reader)) {
        while (reader.open != NULL) {
            leave_level(&reader);
        }
        discard(&reader, &json->tree);
    } else if (reader.repeated_name) {
        json->remarks[COPROTO_JSON_REPEATED_NAME].message = "a repeated member name";
    }
    return !reader.out_of_memory;
}

bool coproto_json_read(const char *text, size_t length, coproto_json *json) {
    return coproto_json_read_in((json_arena){0}, text, length, json);
}

unsigned coproto_json_spelling(const cJSON *item) {
    return item->type == cJSON_Number ? ((const json_node *)item)->spelling : 0;
}
