/* The packet vectors pin the validator. */
#include "script/vectors.h"

#include "script/template.h"
#include "system/files.h"

#include <coproto/packet.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static bool fixed_value(void *user, span name, double *value, text *cause) {
    (void)user;
    *value = span_is(name, "n") ? 1000 : 2;
    return span_is(name, "n") || span_is(name, "target") ||
           refuse(cause, "a vector can use only $n and $target");
}

static bool names_rule(const coproto_packet *packet, coproto_rule rule) {
    for (size_t i = 0; i < packet->issue_count; i++) {
        if (packet->issues[i].rule == rule) {
            return true;
        }
    }
    return false;
}

static bool has_fault(const coproto_packet *packet) {
    return packet->issue_count > 0 && coproto_rule_level(packet->issues[0].rule) != COPROTO_OPEN;
}

static bool agrees(const vector_row *row, const coproto_packet *packet, coproto_direction from) {
    bool is_must = coproto_rule_level(row->rule) == COPROTO_MUST;
    switch (row->fate) {
    case VECTOR_ACCEPT:
        return !has_fault(packet) &&
               (from == COPROTO_FROM_RELAY ||
                packet->members.fate <= (is_must ? COPROTO_MUST_ACCEPT : COPROTO_SHOULD_ACCEPT));
    case VECTOR_REPAIR:
        return packet->usable && (names_rule(packet, row->rule) ||
                                  (row->rule == COPROTO_TRN_6 && names_rule(packet, COPROTO_TRN_9)));
    case VECTOR_REJECT:
        return names_rule(packet, row->rule);
    default:
        return !has_fault(packet);
    }
}

static bool check_row(const char *path, const vector_row *row, coproto_direction from) {
    coproto_limits limits = coproto_limits_standard();
    text line = {0};
    text cause = {0};
    value_scope scope = {.limits = &limits, .lookup = fixed_value, .cause = &cause};
    if (!template_expand(&scope, row->packet, &line)) {
        fail_msg("%s:%u: %s", path, row->line, text_string(&cause));
    }
    coproto_packet packet;
    assert_true(coproto_validate(line.bytes, line.length, from, &packet));
    bool agreed = agrees(row, &packet, from);
    if (!agreed) {
        print_error("%s:%u: %s, under %s: the validator gives fate %d and %s\n", path, row->line, row->name,
                    coproto_rule_id(row->rule), (int)packet.members.fate,
                    packet.issue_count > 0 ? coproto_rule_id(packet.issues[0].rule) : "no issue");
    }
    coproto_packet_free(&packet);
    text_free(&line);
    return agreed;
}

static size_t count_mismatches(const char *path, coproto_direction from) {
    user_file file;
    vector_list rows = {0};
    text error = {0};
    if (!user_file_open(&file, path, &error) || !vectors_read(&file, &rows, &error)) {
        fail_msg("%s", text_string(&error));
    }
    size_t mismatches = 0;
    for (size_t i = 0; i < rows.count; i++) {
        mismatches += !check_row(path, &rows.items[i], from);
    }
    free(rows.items);
    user_file_close(&file);
    return mismatches;
}

typedef struct {
    const char *folder;
    coproto_direction from;
    size_t files, mismatches;
} folder_check;

static void check_file(const char *name, void *user) {
    folder_check *check = user;
    char *path = string_printf("%s/%s", check->folder, name);
    check->mismatches += count_mismatches(path, check->from);
    check->files++;
    free(path);
}

static void check_files(const char *folder, coproto_direction from) {
    folder_check check = {folder, from, 0, 0};
    assert_true(folder_visit(folder, check_file, &check) && check.files > 0);
    assert_int_equal(check.mismatches, 0);
}

static void client_vectors_hold(void **state) {
    (void)state;
    check_files(PROJECT_ROOT "/corpus/vectors/client", COPROTO_FROM_CLIENT);
}

static void relay_vectors_hold(void **state) {
    (void)state;
    check_files(PROJECT_ROOT "/corpus/vectors/relay", COPROTO_FROM_RELAY);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(client_vectors_hold),
        cmocka_unit_test(relay_vectors_hold),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
