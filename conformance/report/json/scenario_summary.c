/* What only the JSON report of a run or a replay has. */
#include "report/json/parts.h"
#include "report/shared/limit_table.h"

static void put_limits(cJSON *report, const coproto_limits *limits) {
    cJSON *object = put(report, "limits", cJSON_CreateObject());
    limit_table table = limit_table_of(limits);
    for (size_t i = 0; i < COUNT_OF(table.rows); i++) {
        const limit_row *row = &table.rows[i];
        put(object, row->name,
            row->unit == LIMIT_SWITCH ? cJSON_CreateBool(row->value != 0) : cJSON_CreateNumber(row->value));
    }
    put(object, "max-players",
        limits->max_players > 0 ? cJSON_CreateNumber(limits->max_players) : cJSON_CreateNull());
    put(object, "standard", cJSON_CreateBool(limit_table_is_standard(&table)));
}

static void put_counts(cJSON *report, const run_results *results, const rule_standing *standing) {
    cJSON *summary = put(report, "summary", cJSON_CreateObject());
    put_count(summary, "cases", results->cases.count);
    put_count(summary, "passed", run_results_count(results, VERDICT_PASS));
    put_count(summary, "warned", run_results_count(results, VERDICT_WARN));
    put_count(summary, "failed", run_results_count(results, VERDICT_FAIL));
    put_count(summary, "skipped", run_results_count(results, VERDICT_SKIP));
    put_count(summary, "held", rule_count(&standing->held));
    put_count(summary, "broken", rule_count(&standing->broken));
    put_count(summary, "untested", rule_count(&standing->untested));
    put_time(summary, "seconds", results->duration);
}

static void put_scenario(cJSON *scenarios, const case_result *result, const rule_standing *standing) {
    cJSON *object = put(scenarios, NULL, cJSON_CreateObject());
    put_string(object, "name", result->name);
    put_string(object, "title", result->title);
    put_string(object, "verdict", verdict_name(result->outcome));
    put(object, "known", cJSON_CreateBool(result->is_known));
    put_rules(object, "rules", &result->aim.rules);
    put_time(object, "seconds", result->duration);
    if (result->skip_reason != NULL) {
        put_string(object, "reason", result->skip_reason);
    }
    if (result->stand_in != NULL) {
        put_string(object, "stand_in", result->stand_in);
    }
    if (result->share.is_known) {
        put_time(object, "capture_seconds", result->share.length);
        put_time(object, "played_seconds", result->share.played);
    }
    if (result->soak.rate > 0) {
        cJSON *soak = put(object, "soak", cJSON_CreateObject());
        put_count(soak, "players", result->soak.players);
        put(soak, "rate", cJSON_CreateNumber(result->soak.rate));
        put_count(soak, "deliveries", result->soak.deliveries);
        put(soak, "median_delay", cJSON_CreateNumber(in_seconds(result->soak.median_delay)));
        put(soak, "p99_delay", cJSON_CreateNumber(in_seconds(result->soak.high_delay)));
    }
    put_not_judged(object, &result->unjudged);
    put_case_findings(object, result, standing);
}

void put_scenario_summary(cJSON *report, const run_results *results, const rule_standing *standing) {
    put_string(report, "target", results->target);
    put_limits(report, &results->limits);
    put_counts(report, results, standing);
    if (results->scope.played == PLAYED_INPUTS) {
        put_count(report, "seed", results->parsed.seed);
        put_count(report, "inputs", results->parsed.inputs);
    }
    cJSON *scenarios = put(report, "scenarios", cJSON_CreateArray());
    for (size_t i = 0; i < results->cases.count; i++) {
        put_scenario(scenarios, &results->cases.items[i], standing);
    }
    cJSON *stale = put(report, "stale", cJSON_CreateArray());
    for (size_t i = 0; i < results->stale_entries.count; i++) {
        cJSON *entry = put(stale, NULL, cJSON_CreateObject());
        put_string(entry, "file", results->stale_entries.items[i].file);
        put_count(entry, "line", results->stale_entries.items[i].line);
        put_string(entry, "message", results->stale_entries.items[i].message);
    }
}
