/* coproto_validate_in gives the same packet and tree as coproto_validate. */
#include <coproto/json.h>
#include <coproto/packet.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cjson/cJSON.h>
#include <cmocka.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

static const char *const SEEDS[] = {
    "{\"type\":\"transform\",\"x\":-1.5,\"y\":20,\"z\":-0,\"angleZ\":3e-1,\"cellId\":\"0000003C\"}",
    " { \"type\" :\t\"npcState\", \"npcs\": [ {\"x\":1,\"y\":0.0,\"isDead\":true}, {}, [], null ] } \r",
    "{\"type\":\"sessionEnded\",\"c\\u006fde\":\"a\\n\\ud83d\\ude00\",\"reason\":\"\xC3\xA9\",\"\":false}",
    "{\"type\":\"hello\",\"protocolVersion\":2.0,\"a\":{\"b\":1e999,\"c\":\"\\u0001\"},\"d\":\"\"}",
    "[10,\"a\"]",
    "12"};

static coproto_workspace *workspace;
static char line[COPROTO_MAX_LINE + 2];

static bool same_string(const char *a, const char *b) {
    return a == NULL || b == NULL ? a == b : strcmp(a, b) == 0;
}

static bool same_number(double a, double b) {
    return a == b && !signbit(a) == !signbit(b);
}

static bool same_tree(const cJSON *a, const cJSON *b) {
    for (; a != NULL && b != NULL; a = a->next, b = b->next) {
        if (a->type != b->type || a->valueint != b->valueint ||
            coproto_json_spelling(a) != coproto_json_spelling(b) ||
            !same_number(a->valuedouble, b->valuedouble) || !same_string(a->string, b->string) ||
            !same_string(a->valuestring, b->valuestring) || !same_tree(a->child, b->child)) {
            return false;
        }
    }
    return a == b;
}

static bool same_record(const coproto_record *a, const coproto_record *b) {
    bool same = a->given == b->given && a->readable == b->readable && a->flawed == b->flawed &&
                a->fate == b->fate && a->fate_rule == b->fate_rule;
    for (int member = 0; member < COPROTO_MEMBER_COUNT; member++) {
        same &= same_number(a->value[member], b->value[member]);
    }
    return same;
}

static bool same_packet(const coproto_packet *a, const coproto_packet *b) {
    bool same = a->type == b->type && a->traits == b->traits && a->usable == b->usable &&
                a->npc_count == b->npc_count && a->issue_count == b->issue_count &&
                same_record(&a->members, &b->members) && same_string(a->server_name, b->server_name) &&
                same_string(a->code, b->code) && same_string(a->reason, b->reason);
    for (size_t i = 0; same && i < a->npc_count; i++) {
        same = same_record(&a->npcs[i], &b->npcs[i]);
    }
    for (size_t i = 0; same && i < a->issue_count; i++) {
        const coproto_issue *one = &a->issues[i], *other = &b->issues[i];
        same = one->rule == other->rule && one->position == other->position &&
               same_string(one->message, other->message) && same_string(one->path, other->path);
    }
    return same && same_tree(a->json, b->json);
}

static void compare(size_t length, coproto_direction from) {
    coproto_packet expected;
    assert_true(coproto_validate(line, length, from, &expected));
    const coproto_packet *found = coproto_validate_in(workspace, line, length, from);
    bool same = found != NULL && same_packet(found, &expected);
    coproto_packet_free(&expected);
    if (!same) {
        fail_msg("they differ on %.*s", (int)length, line);
    }
}

static void every_edit_of_one_byte(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(SEEDS); i++) {
        size_t length = strlen(SEEDS[i]);
        for (size_t at = 0; at <= length; at++) {
            memcpy(line, SEEDS[i], length);
            compare(at, COPROTO_FROM_CLIENT);
            /* With the rest moved by 0 the byte replaces one, and by 1 it is inserted. */
            for (size_t moved = 0; moved <= 1; moved++) {
                memcpy(line + at + moved, SEEDS[i] + at, length - at);
                for (int byte = 0; byte <= UINT8_MAX; byte++) {
                    line[at] = (char)byte;
                    compare(length + moved, (coproto_direction)(at % 3));
                }
            }
        }
    }
}

static size_t repeat(size_t at, const char *text, size_t count) {
    for (size_t i = 0; i < count * strlen(text); i++) {
        line[at++] = text[i % strlen(text)];
    }
    return at;
}

static void either_side_of_each_limit(void **state) {
    (void)state;
    size_t start = repeat(0, "{\"type\":\"keepAlive\",\"a\":", 1);
    for (size_t size = 1; size < 70; size++) {
        compare(repeat(repeat(repeat(start, "[", size), "]", size), "}", 1), COPROTO_FROM_CLIENT);
        compare(repeat(repeat(start, "7", size), "}", 1), COPROTO_FROM_CLIENT);
    }
    for (size_t values = 1000; values < 8000; values += 37) {
        compare(repeat(repeat(repeat(start, "[", 1), "1,", values), "1]}", 1), COPROTO_FROM_CLIENT);
    }
    size_t end = repeat(start, "1}", 1);
    for (size_t length = COPROTO_MAX_LINE - 1; length <= COPROTO_MAX_LINE + 1; length++) {
        compare(repeat(end, " ", length - end), COPROTO_FROM_CLIENT);
    }
}

static void a_repeat_among_many_names(void **state) {
    (void)state;
    size_t length = repeat(0, "{\"type\":\"keepAlive\"", 1);
    for (int name = 0; name < 40; name++) {
        length += (size_t)snprintf(line + length, sizeof line - length, ",\"m%d\":1", name);
        compare(repeat(length, "}", 1), COPROTO_FROM_CLIENT);
        compare(repeat(length, ",\"m0\":2}", 1), COPROTO_FROM_CLIENT);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_edit_of_one_byte),
        cmocka_unit_test(either_side_of_each_limit),
        cmocka_unit_test(a_repeat_among_many_names),
    };
    workspace = coproto_workspace_new();
    int failures = workspace == NULL || cmocka_run_group_tests(tests, NULL, NULL);
    coproto_workspace_free(workspace);
    return failures;
}
