#include <coproto/packet.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdio.h>
#include <string.h>

/* Packets are written with ' for ". */
#define AT(x, angle, cell) "'x':" x ",'y':2,'z':3,'angleZ':" angle ",'cellId':" cell
#define PLACE AT("1", "1", "'0000003C'")
#define PACKET(type, members) "{'type':'" type "','playerId':1," members "}"
#define MOVE(more) PACKET("transform", PLACE more)
#define X(x) PACKET("transform", AT(x, "1", "'0000003C'"))
#define ANGLE(angle) PACKET("transform", AT("1", angle, "'0000003C'"))
#define CELL(cell) PACKET("transform", AT("1", "1", cell))
#define WORLD(hour, days, more) PACKET("worldState", "'gameHour':" hour ",'gameDaysPassed':" days more)
#define HIT(target, sequence, damage)                                                                        \
    PACKET("combatHit", "'targetPlayerId':" target ",'sequence':" sequence ",'damage':" damage)
#define NPC(members) "{'sourceFormId':'00000001'," members "}"
#define NPCS(entries) PACKET("npcState", "'npcs':[" entries "]")
#define LONG_ONE "1.00000000000000000000000000000000000000000000000000000000000000"

static coproto_packet packet;

static void validate(const char *text, coproto_direction from) {
    static char line[70000];
    size_t length = strlen(text);
    for (size_t i = 0; i < length; i++) {
        line[i] = (char)(text[i] == '\'' ? '"' : text[i]);
    }
    coproto_packet_free(&packet);
    assert_true(coproto_validate(line, length, from, &packet));
}

static const char *id_of(coproto_rule rule) {
    return rule == COPROTO_RULE_NONE ? "-" : coproto_rule_id(rule);
}

static void expect_issues(const char *text, coproto_direction from, const char *expected) {
    char found[512] = "";
    validate(text, from);
    for (size_t i = 0, used = 0; i < packet.issue_count; i++) {
        const coproto_issue *issue = &packet.issues[i];
        used += (size_t)snprintf(found + used, sizeof found - used, "%s%s%s%s", i > 0 ? ", " : "",
                                 id_of(issue->rule), issue->path[0] != '\0' ? " " : "", issue->path);
    }
    if (strcmp(found, expected) != 0) {
        fail_msg("%.200s: issues [%s], not [%s]", text, found, expected);
    }
}

static void expect_fate(const char *text, coproto_fate fate, const char *rule, bool usable,
                        const char *issues) {
    expect_issues(text, COPROTO_FROM_CLIENT, issues);
    if (packet.members.fate != fate || strcmp(id_of(packet.members.fate_rule), rule) != 0 ||
        packet.usable != usable) {
        fail_msg("%.200s: fate %d by %s, usable %d", text, packet.members.fate,
                 id_of(packet.members.fate_rule), packet.usable);
    }
}

#define TAKEN(text, fate, rule, issues) expect_fate(text, COPROTO_##fate, rule, true, issues)
#define REFUSED(text, fate, rule, issues) expect_fate(text, COPROTO_##fate, rule, false, issues)
#define VALID(text) TAKEN(text, MUST_ACCEPT, "-", "")
#define UNDECIDED(text) TAKEN(text, MAY_ACCEPT, "-", "")
#define RELAY(text, issues) expect_issues(text, COPROTO_FROM_RELAY, issues)
#define EITHER(text, issues) expect_issues(text, COPROTO_FROM_EITHER, issues)

static const char *padded(int length) {
    static char line[70000];
    snprintf(line, sizeof line, "%-*s", length, MOVE(""));
    return line;
}

static const char *snapshot(int count, const char *entry) {
    static char line[70000];
    size_t used = (size_t)snprintf(line, sizeof line, "{'type':'npcState','playerId':1,'npcs':[");
    for (int i = 0; i < count; i++) {
        used += (size_t)snprintf(line + used, sizeof line - used, "%s%s", entry, i + 1 < count ? "," : "]}");
    }
    return line;
}

static void lines(void **state) {
    (void)state;
    VALID(padded(65535));
    TAKEN(padded(65536), MAY_ACCEPT, "O-2", "O-2");
    REFUSED(padded(65537), MUST_REJECT, "FRM-4", "FRM-4");
    REFUSED(" ", MUST_REJECT, "FRM-11", "");
    REFUSED("[01]", MUST_REJECT, "FRM-5", "FRM-5");
    REFUSED("{'type':1}", MUST_REJECT, "FRM-5", "FRM-5");
    REFUSED("{'Type':'keepAlive'}", MUST_REJECT, "FRM-5", "FRM-5");
    REFUSED(MOVE("") "x", MUST_REJECT, "FRM-5", "FRM-5");
    REFUSED(X("NaN"), MUST_REJECT, "FRM-6", "FRM-6");
    REFUSED(MOVE(",'a':[Infinity]"), MUST_REJECT, "FRM-6", "FRM-6");
    REFUSED(X("01"), SHOULD_REJECT, "FRM-10", "FRM-10");
    REFUSED(X("1.e30"), MUST_REJECT, "TRN-3", "TRN-3 x, FRM-10");
    TAKEN(MOVE("") "\r", SHOULD_ACCEPT, "FRM-11", "");
    UNDECIDED("\r" MOVE(""));
    UNDECIDED(X(LONG_ONE));
}

static void open_syntax(void **state) {
    (void)state;
    REFUSED("\xEF\xBB\xBF" MOVE(""), MAY_ACCEPT, "O-16", "O-16");
    REFUSED(MOVE(",'a':'\\u0000'"), MAY_ACCEPT, "O-16", "O-16");
    REFUSED(MOVE(",'a':{'b':1e999}"), MAY_ACCEPT, "O-16", "O-16");
    REFUSED(MOVE(",'a':" LONG_ONE), MAY_ACCEPT, "O-16", "O-16");
    REFUSED(MOVE(",'aimPitch':null"), MAY_ACCEPT, "O-16", "O-16 aimPitch");
    REFUSED(MOVE(",'serverTime':1e999"), MAY_ACCEPT, "O-16", "O-16 serverTime");
    REFUSED(MOVE(",'serverTime':[1e999]"), MAY_ACCEPT, "O-16", "O-16");
    REFUSED(MOVE(",'x':'bad'"), MAY_ACCEPT, "O-16", "O-16");
    REFUSED(X("'bad','x':1"), MAY_ACCEPT, "O-16", "O-16");
    REFUSED(MOVE(",'type':'welcome'"), MAY_ACCEPT, "O-16", "O-16");
    REFUSED(MOVE(",'type':5"), MAY_ACCEPT, "O-16", "O-16");
    REFUSED(MOVE(",'x':01"), SHOULD_REJECT, "FRM-10", "FRM-10, O-16");
}

static void types(void **state) {
    (void)state;
    VALID("{'type':'keepAlive','playerId':'me','serverTime':true}");
    VALID("{'protocolVersion':2,'\\u0074ype':'hello'}");
    TAKEN("{'type':'hello','protocolVersion':2.0}", SHOULD_ACCEPT, "CMB-8", "");
    REFUSED("{'type':'hello','protocolVersion':3}", SHOULD_REJECT, "SES-8", "SES-8 protocolVersion");
    REFUSED("{'type':'hello'}", SHOULD_REJECT, "SES-8", "SES-8 protocolVersion");
    REFUSED("{'type':'welcome'}", MUST_REJECT, "SES-7", "SES-7 type");
    REFUSED("{'type':'chat'}", SHOULD_REJECT, "FRM-13", "FRM-13 type");
    EITHER("{'type':'chat'}", "O-18 type");
    EITHER("{'type':'welcome'}", "FRM-7 playerId");
    EITHER("{'type':'welcome','playerId':01}", "FRM-10");
    EITHER(CELL("'3c'"), "");
}

static void positions(void **state) {
    (void)state;
    VALID(X("-250000"));
    VALID(ANGLE("6.28"));
    TAKEN(X("250000.001"), SHOULD_ACCEPT, "TRN-7", "");
    TAKEN(ANGLE("-0.1"), SHOULD_ACCEPT, "TRN-7", "");
    TAKEN(X("1e7"), SHOULD_ACCEPT, "TRN-7", "");
    REFUSED(X("10000000.4"), MAY_ACCEPT, "-", "");
    REFUSED(X("-10000001"), SHOULD_REJECT, "TRN-7", "TRN-7 x");
    REFUSED(X("9.9999999999e29"), SHOULD_REJECT, "TRN-7", "TRN-7 x");
    REFUSED(X("1e30"), MUST_REJECT, "TRN-3", "TRN-3 x");
    REFUSED(X("-1e300"), MUST_REJECT, "TRN-3", "TRN-3 x");
    REFUSED(X("1e999"), MUST_REJECT, "TRN-3", "TRN-3 x");
    REFUSED(X("true"), MUST_REJECT, "TRN-3", "TRN-3 x");
    REFUSED(ANGLE("null"), MUST_REJECT, "TRN-3", "TRN-3 angleZ");
    VALID(MOVE(",'aimPitch':1,'turnDelta':0"));
    TAKEN(MOVE(",'aimPitch':-180"), SHOULD_ACCEPT, "TRN-9", "");
    TAKEN(MOVE(",'aimPitch':181"), SHOULD_ACCEPT, "TRN-9", "TRN-9 aimPitch");
    TAKEN(MOVE(",'turnDelta':'1'"), SHOULD_ACCEPT, "TRN-9", "TRN-9 turnDelta");
}

static void form_ids(void **state) {
    (void)state;
    VALID(CELL("'ffffFFFF'"));
    TAKEN(CELL("'3C'"), SHOULD_ACCEPT, "TRN-8", "");
    REFUSED(CELL("'0x3C'"), SHOULD_REJECT, "TRN-8", "TRN-8 cellId");
    REFUSED(CELL("' +3_C '"), SHOULD_REJECT, "TRN-8", "TRN-8 cellId");
    REFUSED(CELL("'0FFFFFFFF'"), SHOULD_REJECT, "TRN-8", "TRN-8 cellId");
    REFUSED(CELL("'\\u0663\\uFF13'"), SHOULD_REJECT, "TRN-8", "TRN-8 cellId");
    REFUSED(CELL("60"), SHOULD_REJECT, "TRN-8", "TRN-8 cellId");
    REFUSED(CELL("0"), MUST_REJECT, "TRN-4", "TRN-4 cellId");
    REFUSED(CELL("-1"), MUST_REJECT, "TRN-4", "TRN-4 cellId");
    REFUSED(CELL("'0x0'"), MUST_REJECT, "TRN-4", "TRN-4 cellId");
    REFUSED(CELL("''"), MUST_REJECT, "TRN-4", "TRN-4 cellId");
    REFUSED(CELL("'0x'"), MUST_REJECT, "TRN-4", "TRN-4 cellId");
    REFUSED(CELL("'-3C'"), MUST_REJECT, "TRN-4", "TRN-4 cellId");
    REFUSED(CELL("'100000000'"), MUST_REJECT, "TRN-4", "TRN-4 cellId");
    REFUSED(CELL("'0000003G'"), MUST_REJECT, "TRN-4", "TRN-4 cellId");
    REFUSED(CELL("'\\u00e9'"), MUST_REJECT, "TRN-4", "TRN-4 cellId");
    VALID(MOVE(",'worldspaceId':''"));
    TAKEN(MOVE(",'worldspaceId':'00000000'"), MUST_ACCEPT, "-", "O-17 worldspaceId");
    REFUSED(MOVE(",'worldspaceId':'no'"), MUST_REJECT, "TRN-5", "TRN-5 worldspaceId");
    REFUSED(MOVE(",'worldspaceId':-1"), SHOULD_REJECT, "TRN-8", "TRN-8 worldspaceId");
    REFUSED(MOVE(",'worldspaceId':true"), MAY_ACCEPT, "-", "");
}

static void world_states(void **state) {
    (void)state;
    VALID(WORLD("24", "100000", ",'weatherFormId':'','timeSync':false"));
    UNDECIDED(WORLD("0", "1e7", ""));
    REFUSED(WORLD("24.0000001", "0", ""), MAY_ACCEPT, "-", "");
    REFUSED(WORLD("24.001", "0", ""), MUST_REJECT, "WLD-3", "WLD-3 gameHour");
    REFUSED(WORLD("0", "1e999", ""), MUST_REJECT, "WLD-3", "WLD-3 gameDaysPassed");
    REFUSED(WORLD("0", "-1", ""), SHOULD_REJECT, "WLD-9", "WLD-9 gameDaysPassed");
    REFUSED(WORLD("0", "0", ",'weatherFormId':'3C'"), MAY_ACCEPT, "O-14", "O-14 weatherFormId");
    REFUSED(WORLD("0", "0", ",'timeSync':1"), MAY_ACCEPT, "O-14", "O-14 timeSync");
    REFUSED(WORLD("0", "0", ",'clientTime':'now'"), MAY_ACCEPT, "O-14", "O-14 clientTime");
}

static void hits(void **state) {
    (void)state;
    VALID(HIT("4294967295", "4294967295", "100"));
    TAKEN(HIT("2", "3e0", "1"), SHOULD_ACCEPT, "CMB-8", "");
    UNDECIDED(HIT("2", "1", "0.5"));
    UNDECIDED(HIT("2", "1", "1e-50"));
    UNDECIDED(HIT("2", "1", "10000"));
    TAKEN(HIT("2", "1", "1,'weaponFormId':''"), MAY_ACCEPT, "O-14", "O-14 weaponFormId");
    REFUSED(HIT("0", "1", "1"), MUST_REJECT, "CMB-6", "CMB-6 targetPlayerId");
    REFUSED(HIT("-1", "1", "1"), MUST_REJECT, "CMB-2", "CMB-2 targetPlayerId");
    REFUSED(HIT("2", "1.5", "1"), MUST_REJECT, "CMB-2", "CMB-2 sequence");
    REFUSED(HIT("2", "4294967296", "1"), SHOULD_REJECT, "CMB-8", "CMB-8 sequence");
    REFUSED(HIT("2", "1", "0"), SHOULD_REJECT, "CMB-8", "CMB-8 damage");
    REFUSED(HIT("2", "1", "10001"), SHOULD_REJECT, "CMB-8", "CMB-8 damage");
    REFUSED(HIT("2", "1", "-1e-50"), SHOULD_REJECT, "CMB-8", "CMB-8 damage");
    REFUSED(HIT("2", "1", "-1"), MUST_REJECT, "CMB-2", "CMB-2 damage");
    REFUSED(HIT("2", "1", "1,'weaponFormId':'gun'"), SHOULD_REJECT, "CMB-8", "CMB-8 weaponFormId");
}

static void snapshots(void **state) {
    (void)state;
    VALID(NPCS(""));
    VALID(snapshot(8, NPC(PLACE)));
    TAKEN(snapshot(9, NPC(PLACE)), SHOULD_ACCEPT, "NPC-4", "");
    TAKEN(snapshot(64, NPC(PLACE)), SHOULD_ACCEPT, "NPC-4", "");
    REFUSED(snapshot(65, NPC(PLACE)), MAY_ACCEPT, "NPC-4", "NPC-4 npcs");
    REFUSED(PACKET("npcState", "'npcs':{}"), MUST_REJECT, "NPC-3", "NPC-3 npcs");
    TAKEN(NPCS(NPC(AT("1e6", "1", "'0000003C'"))), SHOULD_ACCEPT, "TRN-7", "");
    TAKEN(NPCS(NPC(AT("1", "1", "'3C'"))), MAY_ACCEPT, "O-13", "");
    REFUSED(NPCS(NPC(AT("1", "1", "'0'"))), MAY_ACCEPT, "O-13", "NPC-3 npcs[0].cellId");
    REFUSED(NPCS(NPC(PLACE ",'isDead':1")), MAY_ACCEPT, "O-13", "O-13 npcs[0].isDead");
    REFUSED(NPCS("{" PLACE "}," NPC(PLACE) ",7"), MAY_ACCEPT, "O-13",
            "NPC-3 npcs[2], NPC-4 npcs[0].sourceFormId");
    assert_int_equal(packet.npcs[0].fate, COPROTO_SHOULD_REJECT);
    assert_int_equal(packet.npcs[1].fate, COPROTO_MUST_ACCEPT);
    assert_int_equal(packet.npcs[2].fate, COPROTO_MUST_REJECT);
    validate(snapshot(2000, "{}"), COPROTO_FROM_CLIENT);
    assert_int_equal(packet.npc_count, 1024);
    assert_int_equal(packet.issue_count, COPROTO_MAX_ISSUES);
}

static void relayed_packets(void **state) {
    (void)state;
    RELAY(padded(65536), "");
    RELAY(padded(65537), "FRM-14");
    RELAY("", "FRM-7");
    RELAY("\xEF\xBB\xBF" MOVE(""), "FRM-7");
    RELAY(X("01"), "FRM-7");
    RELAY(MOVE(",'a':1,'a':1"), "FRM-7");
    RELAY(MOVE(",'a':'\\uD800'"), "O-16");
    RELAY("{'type':'transform'," PLACE "}", "TRN-2 playerId");
    RELAY(X("'1'"), "FRM-7 x");
    RELAY(X("1e30"), "TRN-3 x");
    RELAY(CELL("'0000003c'"), "TRN-8 cellId");
    RELAY(CELL("'00000000'"), "TRN-4 cellId");
    RELAY(MOVE(",'worldspaceId':''"), "");
    RELAY(MOVE(",'worldspaceId':'no'"), "TRN-5 worldspaceId");
    RELAY(MOVE(",'aimPitch':'1'"), "TRN-6 aimPitch");
    RELAY(MOVE(",'aimPitch':181"), "TRN-9 aimPitch");
    RELAY(MOVE(",'serverTime':'now'"), "WLD-6 serverTime");
    RELAY(WORLD("0", "0", ",'weatherFormId':'3C','timeSync':1"), "WLD-5 weatherFormId, WLD-5 timeSync");
    RELAY(HIT("2", "1.5", "1"), "FRM-7 sequence");
    RELAY(NPCS(NPC(AT("null", "1", "'3c'"))), "NPC-3 npcs[0].x");
    RELAY(PACKET("npcState", "'npcs':5"), "NPC-3 npcs");
}

static void relays_own_packets(void **state) {
    (void)state;
    RELAY("{'type':'hello'}", "O-18 type");
    RELAY("{'type':'disconnect','playerId':0}", "FRM-7 playerId");
    RELAY("{'type':'worldStateHost'}", "FRM-7 worldStateHostPlayerId");
    RELAY("{'type':'sessionEnded','reason':1}", "FRM-7 code");
    RELAY("{'type':'sessionReady'}", "");
    RELAY("{'type':'sessionReady','playerId':'1'}", "SES-2 playerId");
    RELAY("{'type':'sessionReady','worldStateHostPlayerId':0}", "HST-3 worldStateHostPlayerId");
    RELAY(PACKET("welcome", "'worldStateHostPlayerId':-1"), "HST-3 worldStateHostPlayerId");
    RELAY(PACKET("welcome", "'worldStateHostPlayerId':null"), "O-5 worldStateHostPlayerId");
    RELAY(PACKET("welcome", "'worldStateHostPlayerId':0"), "O-5 worldStateHostPlayerId");
    assert_int_equal(packet.members.readable, COPROTO_BIT(COPROTO_PLAYER_ID));
    assert_int_equal(packet.members.flawed, 0);
}

static void decodes_what_it_can(void **state) {
    (void)state;
    validate("{'type':'transform','x':.5,'y':'2','z':null,'cellId':'0x3C','a':1,'a':2,}",
             COPROTO_FROM_CLIENT);
    uint32_t readable = COPROTO_BIT(COPROTO_X) | COPROTO_BIT(COPROTO_CELL_ID);
    assert_int_equal(packet.members.readable, readable);
    assert_int_equal(packet.members.given, readable | COPROTO_BIT(COPROTO_Y));
    assert_int_equal(packet.members.flawed, COPROTO_BIT(COPROTO_Y) | COPROTO_BIT(COPROTO_Z) |
                                                COPROTO_BIT(COPROTO_ANGLE_Z) | COPROTO_BIT(COPROTO_CELL_ID));
    assert_true(packet.members.value[COPROTO_X] == 0.5 && packet.members.value[COPROTO_CELL_ID] == 0x3C);
    assert_int_equal(packet.traits, COPROTO_TRAIT_UNKNOWN_MEMBER | COPROTO_TRAIT_REPEATED_NAME);
    validate("\r", COPROTO_FROM_CLIENT);
    assert_int_equal(packet.type, COPROTO_NO_PACKET);
    assert_int_equal(packet.traits, COPROTO_TRAIT_BLANK);
}

static int free_packet(void **state) {
    (void)state;
    coproto_packet_free(&packet);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lines),
        cmocka_unit_test(open_syntax),
        cmocka_unit_test(types),
        cmocka_unit_test(positions),
        cmocka_unit_test(form_ids),
        cmocka_unit_test(world_states),
        cmocka_unit_test(hits),
        cmocka_unit_test(snapshots),
        cmocka_unit_test(relayed_packets),
        cmocka_unit_test(relays_own_packets),
        cmocka_unit_test(decodes_what_it_can),
    };
    return cmocka_run_group_tests(tests, NULL, free_packet);
}
