#include "dialect/packets_file.h"

#include "dialect/own_rules.h"
#include "dialect/own_type.h"
#include "dialect/strict_json.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define EXAMPLE "{\"chat\": {\"rule\": \"CHAT-1\", \"from\": \"any\", \"to\": \"everyone\", \"schema\": {}}}"

enum { MOST_KILOBYTES = 1024, LONGEST_NAME = 64 };

static struct {
    char *path;
    cJSON *tree;
    own_type types[COPROTO_MAX_DECLARED_TYPES];
    size_t count;
} declared;

static bool check_name(const char *name, text *cause) {
    if (*name == '\0' || name[strspn(name, OWN_NAME_CHARACTERS)] != '\0' || strlen(name) > LONGEST_NAME) {
        return refuse(cause, "`%.80s` cannot name a type: use up to %d letters, digits and - _ . + :", name,
                      LONGEST_NAME);
    }
    /* The scenarios send the protocol's types in other cases too, as unknown ones. */
    COPROTO_FOR_EACH_TYPE(type) {
        if (strcasecmp(name, coproto_type_name(type)) == 0) {
            return refuse(cause, "`%s` is a type of the protocol, and cannot be declared",
                          coproto_type_name(type));
        }
    }
    return declared.count < COPROTO_MAX_DECLARED_TYPES ||
           refuse(cause, "there can be at most %d types", COPROTO_MAX_DECLARED_TYPES);
}

static bool check_keys(const cJSON *entry, shape_mistake *mistake) {
    static const char *const KEYS[] = {"rule", "from", "to", "schema"};
    if (!cJSON_IsObject(entry)) {
        return refuse(&mistake->cause, "`%s` takes an object, as in " EXAMPLE, entry->string);
    }
    for (const cJSON *item = entry->child; item != NULL; item = item->next) {
        size_t key = 0;
        while (key < COUNT_OF(KEYS) && strcmp(item->string, KEYS[key]) != 0) {
            key++;
        }
        if (key == COUNT_OF(KEYS)) {
            mistake->at = item;
            return refuse(&mistake->cause, "unknown key `%.60s`; a type has rule, from, to and schema",
                          item->string);
        }
    }
    for (size_t i = 0; i < COUNT_OF(KEYS); i++) {
        if (cJSON_GetObjectItemCaseSensitive(entry, KEYS[i]) == NULL) {
            return refuse(&mistake->cause, "`%s` has no `%s`", entry->string, KEYS[i]);
        }
    }
    return true;
}

/* Gives the place of the key's value among the words. */
static bool read_word(const cJSON *entry, const char *key, const char *const *words, size_t count,
                      size_t *chosen, shape_mistake *mistake) {
    mistake->at = cJSON_GetObjectItemCaseSensitive(entry, key);
    for (*chosen = 0; *chosen < count; ++*chosen) {
        if (cJSON_IsString(mistake->at) && strcmp(mistake->at->valuestring, words[*chosen]) == 0) {
            return true;
        }
    }
    text_printf(&mistake->cause, "`%s` takes", key);
    for (size_t i = 0; i < count; i++) {
        text_printf(&mistake->cause, "%s \"%s\"", i == 0 ? "" : i + 1 < count ? "," : " or", words[i]);
    }
    return false;
}

static bool read_type(const cJSON *entry, shape_mistake *mistake) {
    static const char *const SENDERS[] = {
        [COPROTO_SENT_BY_ANY_CLIENT] = "any", [COPROTO_SENT_BY_HOST] = "host"};
    static const char *const AUDIENCES[] = {[COPROTO_TO_NOBODY] = "nobody",
                                            [COPROTO_TO_EVERYONE] = "everyone",
                                            [COPROTO_TO_RELEVANT] = "relevant",
                                            [COPROTO_TO_TARGET] = "target"};
    size_t sender = 0;
    size_t audience = 0;
    mistake->at = entry;
    if (!check_name(entry->string, &mistake->cause) || !check_keys(entry, mistake) ||
        !read_word(entry, "from", SENDERS, COUNT_OF(SENDERS), &sender, mistake) ||
        !read_word(entry, "to", AUDIENCES, COUNT_OF(AUDIENCES), &audience, mistake)) {
        return false;
    }
    mistake->at = cJSON_GetObjectItemCaseSensitive(entry, "rule");
    if (!cJSON_IsString(mistake->at)) {
        return refuse(&mistake->cause, "`rule` takes an id, such as \"CHAT-1\"");
    }
    own_type *made = &declared.types[declared.count++];
    made->descriptor = (coproto_descriptor){
        .name = entry->string, .sender = (coproto_sender)sender, .audience = (coproto_audience)audience};
    return own_type_read_schema(made, cJSON_GetObjectItemCaseSensitive(entry, "schema"), mistake);
}

static const cJSON *rule_of(const own_type *type) {
    return cJSON_GetObjectItemCaseSensitive(
        cJSON_GetObjectItemCaseSensitive(declared.tree, type->descriptor.name), "rule");
}

/* Types may share a rule, which then speaks of them all. */
static bool declare_type(own_type *type, shape_mistake *mistake) {
    mistake->at = rule_of(type);
    text wording = {0};
    for (size_t i = 0; i < declared.count; i++) {
        if (strcmp(rule_of(&declared.types[i])->valuestring, mistake->at->valuestring) == 0) {
            text_add_string(&wording, wording.length > 0 ? " " : "");
            own_type_add_wording(&declared.types[i], &wording);
        }
    }
    coproto_rule rule =
        own_rule_define(mistake->at->valuestring, COPROTO_MUST, text_string(&wording), &mistake->cause);
    text_free(&wording);
    if (rule != COPROTO_RULE_NONE) {
        own_type_declare(type, rule);
    }
    return rule != COPROTO_RULE_NONE;
}

static bool declare_types(shape_mistake *mistake) {
    mistake->at = declared.tree;
    bool is_sound = cJSON_IsObject(declared.tree) ||
                    refuse(&mistake->cause, "the file is an object of types, such as " EXAMPLE);
    for (const cJSON *entry = declared.tree->child; is_sound && entry != NULL; entry = entry->next) {
        is_sound = read_type(entry, mistake);
    }
    for (size_t i = 0; is_sound && i < declared.count; i++) {
        is_sound = declare_type(&declared.types[i], mistake);
    }
    return is_sound;
}

bool packets_file_declare(const user_file *file, text *error) {
    if (file->content.length > MOST_KILOBYTES << 10) {
        return user_file_error(error, file->name, 0, "a packets file can have at most %d KB", MOST_KILOBYTES);
    }
    const char *source = text_string(&file->content) + file->offset;
    shape_mistake mistake = {0};
    unsigned line = 0;
    declared.path = string_printf("%s", file->name);
    declared.tree = strict_json_read(source, &line, &mistake.cause);
    bool is_sound = declared.tree != NULL && declare_types(&mistake);
    if (!is_sound) {
        user_file_error(error, file->name,
                        declared.tree != NULL ? strict_json_line(source, declared.tree, mistake.at) : line,
                        "%s", text_string(&mistake.cause));
    }
    text_free(&mistake.cause);
    return is_sound;
}

const char *packets_file_path(void) {
    return declared.path;
}

void packets_file_forget(void) {
    while (declared.count > 0) {
        own_type_free(&declared.types[--declared.count]);
    }
    cJSON_Delete(declared.tree);
    free(declared.path);
    declared.tree = NULL;
    declared.path = NULL;
}
