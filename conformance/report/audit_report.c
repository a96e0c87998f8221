#include "report/audit_report.h"

#include "report/finding_block.h"
#include "report/json_values.h"

#include <stdlib.h>

enum { PLAYERS_SHOWN = 40 };

static const char *side_of(const finding *found) {
    return coproto_rule_binds_relay(found->rule) ? "relay" : "client";
}

static const char *type_label(int type) {
    if (type < COPROTO_KNOWN_TYPES) {
        return coproto_type_name((coproto_type)type);
    }
    return type == COPROTO_UNKNOWN_TYPE ? "other" : "unreadable";
}

verdict audit_side_verdict(const audit *done, bool of_relay, bool strict) {
    const finding_list *findings = &judge_result(done->judging)->findings;
    verdict outcome = !of_relay && done->capture.from_runner ? VERDICT_SKIP : VERDICT_PASS;
    for (size_t i = 0; i < findings->count && outcome != VERDICT_FAIL; i++) {
        coproto_rule rule = findings->items[i].rule;
        if (coproto_rule_binds_relay(rule) == of_relay) {
            outcome = strict || coproto_rule_level(rule) == COPROTO_MUST ? VERDICT_FAIL : VERDICT_WARN;
        }
    }
    return outcome;
}

verdict audit_verdict(const audit *done, bool strict) {
    return audit_has_failed(done, strict) ? VERDICT_FAIL : audit_side_verdict(done, true, strict);
}

static void add_field(page *out, const char *label, text *value) {
    page_field(out, label, INK_PLAIN, value->bytes);
    text_free(value);
}

static void show_finding(page *out, const audit *done, const finding *found) {
    coproto_level level = coproto_rule_level(found->rule);
    page_printf(out, level == COPROTO_MUST ? INK_RED : INK_YELLOW, "%s (%s, by the %s)",
                coproto_rule_id(found->rule), coproto_level_name(level), side_of(found));
    page_printf(out, INK_PLAIN, " %s\n", found->message);
    page_paragraph(out, "rule", coproto_rule_text(found->rule));
    text value = {0};
    text_printf(&value, "%s, %s %llu: connection %u, at %.3f s", done->asked.path, done->capture.place_name,
                (unsigned long long)found->place, found->connection, report_seconds(found->time));
    add_field(out, "at", &value);
    page_field(out, "expected", INK_PLAIN, found->expected);
    page_field(out, "actual", INK_PLAIN, found->actual);
    uint64_t times = judge_result(done->judging)->breaches[found->rule];
    if (times > 1) {
        text_printf(&value, "%llu times in all", (unsigned long long)times);
        add_field(out, "broken", &value);
    }
    page_printf(out, INK_PLAIN, "\n");
}

static void show_findings(page *out, const audit *done, bool of_relay) {
    const finding_list *findings = &judge_result(done->judging)->findings;
    rule_set seen = {0};
    for (size_t i = 0; i < findings->count; i++) {
        coproto_rule rule = findings->items[i].rule;
        if (!rule_set_has(&seen, rule) && coproto_rule_binds_relay(rule) == of_relay) {
            rule_set_add(&seen, rule);
            show_finding(out, done, &findings->items[i]);
        }
    }
}

static void show_players(page *out, const audit *done) {
    text value = {0};
    for (size_t i = 0; i < done->players.count && i < PLAYERS_SHOWN; i++) {
        const audited_player *player = &done->players.items[i];
        text_printf(&value, "connection %zu, player ", i);
        text_printf(&value, player->id != 0 ? "%u" : "unknown", player->id);
        text_printf(&value, ", from %s at %.1f s", player->address, report_seconds(player->opened));
        if (player->closed != COPROTO_NEVER) {
            text_printf(&value, ", %s at %.1f s", player->closed_by_relay ? "closed" : "left",
                        report_seconds(player->closed));
        }
        text_printf(&value, "; sent %llu, got %llu\n", (unsigned long long)player->sent,
                    (unsigned long long)player->received);
    }
    if (done->connections > PLAYERS_SHOWN) {
        text_printf(&value, "and %llu more", (unsigned long long)(done->connections - PLAYERS_SHOWN));
    }
    add_field(out, "players", &value);
    for (size_t i = 0; i < done->hosts.count && i < PLAYERS_SHOWN; i++) {
        text_printf(&value, "player %u from %.1f s\n", done->hosts.items[i].id,
                    report_seconds(done->hosts.items[i].since));
    }
    add_field(out, "hosts", &value);
}

void report_audit_terminal(FILE *out, const audit *done, bool strict) {
    page shown = page_for(out);
    show_findings(&shown, done, true);
    show_findings(&shown, done, false);
    text value = {0};
    text_printf(&value, "%s, %.1f s", done->asked.path, report_seconds(done->end));
    text_printf(&value, done->capture.port != 0 ? ", port %u" : "", done->capture.port);
    add_field(&shown, "capture", &value);
    show_players(&shown, done);
    for (int type = 0; type <= COPROTO_NO_PACKET; type++) {
        if (done->packets[0][type] + done->packets[1][type] > 0) {
            text_printf(&value, "%-15s %9llu from clients %9llu from the relay\n", type_label(type),
                        (unsigned long long)done->packets[1][type],
                        (unsigned long long)done->packets[0][type]);
        }
    }
    add_field(&shown, "packets", &value);
    for (size_t i = 0; i < done->notes.count; i++) {
        page_paragraph(&shown, "note", done->notes.items[i]);
    }
    for (int of_relay = 1; of_relay >= 0; of_relay--) {
        verdict outcome = audit_side_verdict(done, of_relay, strict);
        page_field(&shown, of_relay ? "relay" : "clients", ink_of(outcome), verdict_name(outcome));
    }
    page_verdict(&shown, audit_verdict(done, strict));
    fputs(text_string(&shown.content), out);
    text_free(&shown.content);
}

static void put_summary(cJSON *report, const audit *done) {
    cJSON *players = put(report, "players", cJSON_CreateArray());
    for (size_t i = 0; i < done->players.count; i++) {
        const audited_player *player = &done->players.items[i];
        cJSON *object = put(players, NULL, cJSON_CreateObject());
        put_count(object, "connection", i);
        put(object, "id", player->id != 0 ? cJSON_CreateNumber(player->id) : cJSON_CreateNull());
        put_string(object, "address", player->address);
        put_time(object, "opened", player->opened);
        if (player->closed != COPROTO_NEVER) {
            put_time(object, "closed", player->closed);
            put_string(object, "closed_by", player->closed_by_relay ? "relay" : "client");
        }
        put_count(object, "sent", player->sent);
        put_count(object, "received", player->received);
    }
    cJSON *hosts = put(report, "hosts", cJSON_CreateArray());
    for (size_t i = 0; i < done->hosts.count; i++) {
        cJSON *object = put(hosts, NULL, cJSON_CreateObject());
        put_count(object, "id", done->hosts.items[i].id);
        put_time(object, "since", done->hosts.items[i].since);
    }
    cJSON *packets = put(report, "packets", cJSON_CreateObject());
    for (int from_client = 0; from_client < 2; from_client++) {
        cJSON *counts = put(packets, from_client ? "client" : "relay", cJSON_CreateObject());
        for (int type = 0; type <= COPROTO_NO_PACKET; type++) {
            put_count(counts, type_label(type), done->packets[from_client][type]);
        }
    }
}

void audit_collect_sequence(void *sequences, const transcript *recent, const finding *found) {
    /* It borrows the events' bytes. Its first event makes times count from the start of the capture. */
    transcript relevant = {0};
    LIST_ADD(relevant.events, (event){.kind = EVENT_SETTLED});
    for (size_t i = 0; i < recent->events.count; i++) {
        const event *happened = &recent->events.items[i];
        /* In a full session, the copies to others would crowd out all else. */
        if (happened->kind != EVENT_RECEIVE || happened->connection == found->connection) {
            LIST_ADD(relevant.events, *happened);
        }
    }
    put(sequences, NULL, sequence_of(&relevant, found));
    free(relevant.events.items);
}

static rule_standing standing_of(const judge_verdict *judged) {
    rule_standing standing = {0};
    FOR_EACH_RULE(rule) {
        if (judged->breaches[rule] > 0) {
            rule_set_add(&standing.broken, rule);
        } else if (coproto_rule_level(rule) != COPROTO_OPEN) {
            rule_set_add(rule_set_has(&judged->exercised, rule) ? &standing.held : &standing.untested, rule);
        }
    }
    return standing;
}

cJSON *audit_report_tree(const audit *done, cJSON *sequences, bool strict) {
    const judge_verdict *judged = judge_result(done->judging);
    cJSON *report = cJSON_CreateObject();
    put_count(report, "version", REPORT_VERSION);
    put_string(report, "capture", done->asked.path);
    put_string(report, "verdict", verdict_name(audit_verdict(done, strict)));
    put(report, "strict", cJSON_CreateBool(strict));
    put_time(report, "seconds", done->end);
    put_string(report, "line_unit", done->capture.place_name);
    cJSON *sides = put(report, "verdicts", cJSON_CreateObject());
    put_string(sides, "relay", verdict_name(audit_side_verdict(done, true, strict)));
    put_string(sides, "client", verdict_name(audit_side_verdict(done, false, strict)));
    cJSON *invisible = put(report, "invisible", cJSON_CreateArray());
    FOR_EACH_RULE(rule) {
        if (coproto_rule_has(rule, COPROTO_OFF_THE_WIRE)) {
            put_string(invisible, NULL, coproto_rule_id(rule));
        }
    }
    cJSON *findings = put(report, "findings", cJSON_CreateArray());
    for (size_t i = 0; i < judged->findings.count; i++) {
        const finding *found = &judged->findings.items[i];
        cJSON *object = put_finding(findings, found);
        put_finding_details(object, found);
        put_string(object, "side", side_of(found));
        put_count(object, "connection", found->connection);
        put_time(object, "time", found->time);
        put_count(object, "count", judged->breaches[found->rule]);
        put(object, "sequence", cJSON_DetachItemFromArray(sequences, 0));
    }
    rule_standing standing = standing_of(judged);
    put_standing(report, &standing);
    put_summary(report, done);
    put_choices(report, judged->choices);
    put_strings(report, "notes", done->notes.items, done->notes.count);
    return report;
}
