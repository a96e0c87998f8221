#include <coproto/descriptor.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdio.h>
#include <string.h>

#define REQUIRE(condition, name)                                                                             \
    do {                                                                                                     \
        if (!(condition)) {                                                                                  \
            fail_msg("%s: %s", name, #condition);                                                            \
        }                                                                                                    \
    } while (0)

static bool is_set_by_relay(const coproto_descriptor *descriptor, const char *name) {
    const coproto_field *field = coproto_field_find(descriptor, name);
    return field != NULL && field->keeping == COPROTO_SET_BY_RELAY;
}

static bool is_required(const coproto_descriptor *descriptor, const char *name) {
    const coproto_field *field = coproto_field_find(descriptor, name);
    return field != NULL && coproto_check_is_required(field->from_client);
}

static bool has_place(const coproto_descriptor *descriptor) {
    return descriptor != NULL && is_required(descriptor, "cellId") && is_required(descriptor, "x") &&
           is_required(descriptor, "y");
}

static void check_forwarded(const coproto_descriptor *type) {
    REQUIRE(is_set_by_relay(type, "playerId") && is_set_by_relay(type, "serverTime"), type->name);
    REQUIRE(type->rules.routing != COPROTO_RULE_NONE && type->rules.content != COPROTO_RULE_NONE, type->name);
    REQUIRE(type->audience != COPROTO_TO_TARGET || is_required(type, "targetPlayerId"), type->name);
    REQUIRE(type->audience != COPROTO_TO_ENTRY_BY_ENTRY || has_place(type->entries), type->name);
    REQUIRE(!type->sets_scope || has_place(type), type->name);
}

static void every_type_has_what_its_readers_need(void **state) {
    (void)state;
    for (coproto_type number = 0; number < COPROTO_UNKNOWN_TYPE; number++) {
        const coproto_descriptor *type = coproto_describe(number);
        REQUIRE(type->name != NULL, "a type with no row in TYPES");
        REQUIRE(coproto_type_find(type->name) == number, type->name);
        REQUIRE(coproto_is_forwarded(number) == ((int)number < COPROTO_GAMEPLAY_TYPES), type->name);
        REQUIRE((type->sender == COPROTO_SENT_BY_ANY_CLIENT) ==
                    (type->rules.wrong_sender == COPROTO_RULE_NONE),
                type->name);
        if (coproto_is_forwarded(number)) {
            check_forwarded(type);
        }
    }
}

#define AS_TRUE(member, name) [member] = true,
static const bool LISTED_AS_STRING[COPROTO_MEMBER_COUNT] = {COPROTO_MEMBERS(COPROTO_AS_NOTHING, AS_TRUE)};

static void check_side(const coproto_field *field, const coproto_check *check, bool sends) {
    const char *name = coproto_member_name(field->member);
    REQUIRE((check != NULL) == sends, name);
    if (check != NULL) {
        REQUIRE((check->kind == COPROTO_KIND_STRING) == LISTED_AS_STRING[field->member], name);
    }
}

/* `seen` holds the first field of each member that a relay sends. */
static void check_fields(const coproto_descriptor *descriptor, const coproto_field **seen) {
    COPROTO_FOR_EACH_FIELD(field, descriptor) {
        const char *name = coproto_member_name(field->member);
        REQUIRE(coproto_field_find(descriptor, name) == field, name);
        check_side(field, field->from_client, descriptor->client_sends);
        check_side(field, field->from_relay, descriptor->relay_sends);
        REQUIRE(coproto_field_kind(field) != COPROTO_KIND_ENTRIES ||
                    (field->member == COPROTO_NPCS && descriptor->entries != NULL),
                name);
        const coproto_field *first = seen[field->member] != NULL ? seen[field->member] : field;
        if (descriptor->relay_sends) {
            REQUIRE(coproto_field_kind(field) == coproto_field_kind(first) &&
                        field->precision == first->precision,
                    name);
            seen[field->member] = first;
        }
    }
}

static void a_member_has_one_kind_and_a_check_for_each_side(void **state) {
    (void)state;
    const coproto_field *seen[COPROTO_MEMBER_COUNT] = {0};
    check_fields(&coproto_entry_descriptor, seen);
    for (int type = 0; type < COPROTO_KNOWN_TYPES; type++) {
        check_fields(&coproto_descriptors[type], seen);
    }
}

/* Members are written with ' for ". */
static coproto_record record_of(const char *type, const char *members) {
    char line[256];
    int length = snprintf(line, sizeof line, "{'type':'%s'%s%s}", type, *members != '\0' ? "," : "", members);
    for (char *quote = line; (quote = strchr(quote, '\'')) != NULL;) {
        *quote = '"';
    }
    coproto_packet packet;
    assert_true(coproto_validate(line, (size_t)length, COPROTO_FROM_EITHER, &packet));
    coproto_record record = packet.npc_count > 0 ? packet.npcs[0] : packet.members;
    coproto_packet_free(&packet);
    return record;
}

/* `expected` lists each changed member with its rule. */
static void expect_changes(const char *type, const char *before, const char *after, const char *expected) {
    const coproto_descriptor *descriptor = coproto_describe(coproto_type_find(type));
    descriptor = descriptor->entries != NULL ? descriptor->entries : descriptor;
    coproto_record sent = record_of(type, before);
    coproto_record received = record_of(type, after);
    char found[256] = "";
    for (const coproto_field *field = NULL;
         (field = coproto_next_change(descriptor, field, &sent, &received)) != NULL;) {
        size_t used = strlen(found);
        snprintf(found + used, sizeof found - used, "%s%s %s", used > 0 ? ", " : "",
                 coproto_member_name(field->member), coproto_rule_id(coproto_change_rule(descriptor, field)));
    }
    if (strcmp(found, expected) != 0) {
        fail_msg("%s to %s: [%s], not [%s]", before, after, found, expected);
    }
}

static void numbers_are_compared_at_their_precision(void **state) {
    (void)state;
    expect_changes("transform", "'x':0.1", "'x':0.100000001", "");
    expect_changes("transform", "'x':0.1,'z':5", "'x':0.1001,'z':6", "x TRN-1, z TRN-1");
    expect_changes("transform", "'cellId':'1E000010'", "'cellId':'1E000011'", "cellId TRN-1");
    expect_changes("combatHit", "'sequence':16777217", "'sequence':16777216", "sequence CMB-1");
    expect_changes("worldState", "'clientTime':1780212000.301", "'clientTime':1780212000.3015", "");
    expect_changes("worldState", "'clientTime':1780212000.301", "'clientTime':1780212000.31",
                   "clientTime WLD-8");
}

static void only_what_the_rules_promise_is_compared(void **state) {
    (void)state;
    expect_changes("transform", "'playerId':9,'serverTime':1,'clientTime':1", "'playerId':1,'serverTime':2",
                   "");
    expect_changes("transform", "'x':1e30", "'x':0", "");
    expect_changes("transform", "'aimPitch':0", "", "aimPitch TRN-6");
    expect_changes("transform", "'aimPitch':-90", "'aimPitch':0,'turnDelta':1", "");
    expect_changes("npcState", "'npcs':[{}]", "'npcs':[{'npcId':7,'isDead':false}]", "");
    expect_changes("npcState", "'npcs':[{'npcId':7,'isDead':true}]", "'npcs':[{}]",
                   "npcId NPC-2, isDead NPC-2");
    expect_changes("worldState", "", "'weatherFormId':'','timeSync':false", "");
    expect_changes("worldState", "", "'weatherFormId':'00000000'", "weatherFormId WLD-4");
    expect_changes("worldState", "'weatherFormId':'00000001','timeSync':1", "", "weatherFormId WLD-4");
    expect_changes("combatHit", "'weaponFormId':''", "", "");
    expect_changes("combatHit", "'weaponFormId':''", "'weaponFormId':'00000001'", "weaponFormId CMB-1");
}

static void strings_have_equal_values_if_they_are_equal(void **state) {
    (void)state;
    double full = record_of("sessionEnded", "'code':'full'").value[COPROTO_CODE];
    assert_true(full == record_of("sessionEnded", "'code':'\\u0066ull'").value[COPROTO_CODE]);
    assert_true(full != record_of("sessionEnded", "'code':'Full'").value[COPROTO_CODE]);
    assert_true(record_of("sessionEnded", "'code':''").value[COPROTO_CODE] == 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_type_has_what_its_readers_need),
        cmocka_unit_test(a_member_has_one_kind_and_a_check_for_each_side),
        cmocka_unit_test(numbers_are_compared_at_their_precision),
        cmocka_unit_test(only_what_the_rules_promise_is_compared),
        cmocka_unit_test(strings_have_equal_values_if_they_are_equal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
