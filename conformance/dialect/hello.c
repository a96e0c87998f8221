#include "dialect/hello.h"

#include "dialect/strict_json.h"
#include "support/memory.h"
#include "support/secrets.h"

#include <coproto/declarations.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <uv.h>

#define CLIENT_WORD "$client"
/* Stands for it from here on. It is U+FFFF, which is no character. */
#define CLIENT_MARK "\xEF\xBF\xBF"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

enum {
    MOST_BYTES = 8192,
    CLIENT_DIGITS = 7,
    FIRST_CLIENT = 1000000,
    CLIENT_NUMBERS = 9000000,
    NUMBERS_TO_A_PROCESS = 99991
};

static struct {
    text members;          /* as they are sent, with marks */
    cJSON *wanted, *saved; /* the same as objects; the latter as a saved capture has them, with stars */
} declared;

static void add_secret(const char *member, const char *written) {
    char *quoted = string_printf("\"%s\"", written);
    cJSON *plain = cJSON_Parse(quoted);
    memory_require(plain != NULL);
    secrets_add(member, written, cJSON_GetStringValue(plain));
    cJSON_Delete(plain);
    free(quoted);
}

/* Returns the end of the `${NAME}` at `form`, or NULL. */
static const char *add_variable(const char *form, text *out, text *cause) {
    size_t length = strspn(form + 2, NAME_CHARACTERS);
    if (length == 0 || form[2 + length] != '}') {
        refuse(cause, "write a variable of the environment as ${NAME}, and a dollar sign as \\u0024");
        return NULL;
    }
    char *name = memory_copy(form + 2, length);
    char *value = getenv(name);
    if (value == NULL || *value == '\0') {
        refuse(cause, "the environment has no value for %s", name);
        free(name);
        return NULL;
    }
    char *printed = cJSON_PrintUnformatted(&(cJSON){.type = cJSON_String, .valuestring = value});
    memory_require(printed != NULL);
    char *quoted = string_printf("%s", printed);
    quoted[strlen(quoted) - 1] = '\0';
    text_add_string(out, quoted + 1);
    secrets_add(NULL, quoted + 1, value);
    cJSON_free(printed);
    free(quoted);
    free(name);
    return form + 2 + length + 1;
}

/* `lead` is where the name of the string's member starts in `out`, or SIZE_MAX if it is no member's value. A
 * string with `$client` tells players apart, and is a secret only as far as it comes from the environment. */
static bool add_string(const char *at, const char *end, size_t lead, text *out, text *cause) {
    text_add(out, at++, 1);
    size_t start = out->length;
    size_t secret_end = start;
    bool has_client = false;
    while (at != NULL && at < end - 1) {
        if (strncmp(at, CLIENT_WORD, strlen(CLIENT_WORD)) == 0) {
            text_add_string(out, CLIENT_MARK);
            at += strlen(CLIENT_WORD);
            has_client = true;
        } else if (strncmp(at, "${", 2) == 0) {
            at = add_variable(at, out, cause);
            secret_end = has_client ? secret_end : out->length;
        } else {
            text_add(out, at++, 1);
        }
    }
    if (at != NULL && lead != SIZE_MAX) {
        char *before = memory_copy(out->bytes + lead, start - lead - strlen(":\""));
        char *written = memory_copy(out->bytes + start, (has_client ? secret_end : out->length) - start);
        add_secret(before, written);
        free(before);
        free(written);
    }
    text_add_string(out, "\"");
    return at != NULL;
}

/* The text is copied, and not printed from its tree, so that a long number keeps its digits. */
static bool add_object(const char *at, text *out, text *cause) {
    size_t last_string = 0;
    bool added = true;
    while (added && *at != '\0') {
        const char *end = *at == '"' ? strict_json_string_end(at) : at + 1;
        if (*at == '"') {
            size_t lead =
                out->length > 0 && text_string(out)[out->length - 1] == ':' ? last_string : SIZE_MAX;
            last_string = out->length;
            added = add_string(at, end, lead, out, cause);
        } else {
            text_add(out, at, strchr(" \t\r", *at) == NULL);
        }
        at = end;
    }
    return added;
}

/* `*is_runners` is cleared for a number that the runner would not have made, and so may be another's too. */
static bool string_fits(const char *wanted, const char *given, bool *is_runners) {
    const char *mark = strstr(wanted, CLIENT_MARK);
    if (mark == NULL) {
        return strcmp(wanted, given) == 0;
    }
    size_t head = (size_t)(mark - wanted);
    const char *rest = mark + strlen(CLIENT_MARK);
    size_t digits = strncmp(wanted, given, head) == 0 ? strspn(given + head, "0123456789") : 0;
    *is_runners &= digits >= CLIENT_DIGITS;
    digits = digits < CLIENT_DIGITS ? digits : CLIENT_DIGITS;
    return digits > 0 && string_fits(rest, given + head + digits, is_runners);
}

static bool fits(const cJSON *wanted, const cJSON *given, bool *is_runners) {
    if (given == NULL || wanted->type != given->type) {
        return false;
    }
    if (cJSON_IsString(wanted)) {
        return string_fits(wanted->valuestring, given->valuestring, is_runners);
    }
    const cJSON *next = given->child;
    for (const cJSON *child = wanted->child; child != NULL; child = child->next) {
        const cJSON *own =
            cJSON_IsObject(wanted) ? cJSON_GetObjectItemCaseSensitive(given, child->string) : next;
        if (own == NULL || !fits(child, own, is_runners)) {
            return false;
        }
        next = own->next;
    }
    return cJSON_IsObject(wanted) || (next == NULL && wanted->valuedouble == given->valuedouble);
}

/* What a relay does with any other hello is its own affair. */
static coproto_appraisal appraise(coproto_packet *packet, bool by_relay_rules) {
    (void)by_relay_rules;
    bool is_runners = true;
    bool is_right = fits(declared.wanted, packet->json, &is_runners);
    bool is_owed = (is_right || fits(declared.saved, packet->json, &is_runners)) && is_runners;
    return (coproto_appraisal){.ruling = {.fate = is_owed ? COPROTO_MUST_ACCEPT : COPROTO_MAY_ACCEPT,
                                          .effects = is_right ? 0 : COPROTO_UNUSABLE}};
}

static bool check_object(const char *source, text *cause) {
    unsigned line = 0;
    cJSON *tree = strict_json_read(source, &line, cause);
    bool is_sound =
        tree != NULL &&
        (cJSON_IsObject(tree) || refuse(cause, "it takes a JSON object, such as {\"password\":\"sesame\"}"));
    for (const cJSON *member = is_sound ? tree->child : NULL; is_sound && member != NULL;
         member = member->next) {
        is_sound = (strcmp(member->string, "type") != 0 &&
                    coproto_field_find(coproto_describe(COPROTO_HELLO), member->string) == NULL) ||
                   refuse(cause, "`%s` is a member of the protocol's; leave it out", member->string);
    }
    cJSON_Delete(tree);
    return is_sound;
}

bool hello_declare(const char *source, text *cause) {
    text object = {0};
    unsigned line = 0;
    bool is_sound =
        check_object(source, cause) && add_object(source, &object, cause) &&
        (object.length <= MOST_BYTES || refuse(cause, "it is longer than %d bytes", MOST_BYTES)) &&
        (declared.wanted = strict_json_read(object.bytes, &line, cause)) != NULL;
    if (is_sound && declared.wanted->child != NULL) {
        text_printf(&declared.members, ",%.*s", (int)object.length - 2, object.bytes + 1);
        secrets_hide(object.bytes, object.length);
        declared.saved = cJSON_Parse(object.bytes);
        /* A secret such as `":"` takes the text's punctuation with it. */
        declared.saved = declared.saved != NULL ? declared.saved : cJSON_CreateNull();
        coproto_declare_hello(appraise);
    }
    text_free(&object);
    return is_sound;
}

void hello_forget(void) {
    text_free(&declared.members);
    cJSON_Delete(declared.wanted);
    cJSON_Delete(declared.saved);
    declared.wanted = declared.saved = NULL;
    secrets_forget();
}

bool hello_is_declared(void) {
    return declared.members.length > 0;
}

bool hello_has_member(const char *name) {
    return cJSON_GetObjectItemCaseSensitive(declared.wanted, name) != NULL;
}

uint32_t hello_new_client_number(void) {
    static atomic_uint_fast64_t given;
    return FIRST_CLIENT +
           (uint32_t)(((uint64_t)uv_os_getpid() * NUMBERS_TO_A_PROCESS + given++) % CLIENT_NUMBERS);
}

void hello_add_members(text *out, uint32_t client_number) {
    const char *rest = text_string(&declared.members);
    for (const char *mark; (mark = strstr(rest, CLIENT_MARK)) != NULL; rest = mark + strlen(CLIENT_MARK)) {
        text_printf(out, "%.*s%0*u", (int)(mark - rest), rest, CLIENT_DIGITS, client_number);
    }
    text_add_string(out, rest);
}

void hello_add_line(text *out, uint32_t client_number) {
    text_add_string(out, "{\"type\":\"hello\",\"protocolVersion\":2");
    hello_add_members(out, client_number);
    text_add_string(out, "}\n");
}
