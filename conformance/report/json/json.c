#include "report/json/json.h"

#include "report/json/parts.h"
#include "report/shared/verdict_basis.h"
#include "support/transport_names.h"

#include <stdlib.h>

static void put_choices(cJSON *report, choice_set choices) {
    cJSON *list = put(report, "choices", cJSON_CreateArray());
    for (unsigned i = 0; i < CHOICE_COUNT; i++) {
        if ((choices >> i & 1) != 0) {
            cJSON *object = put(list, NULL, cJSON_CreateObject());
            put_string(object, "rule", coproto_rule_id(choice_rule((choice)i)));
            put_string(object, "text", choice_text((choice)i));
        }
    }
}

static void put_standing(cJSON *report, const rule_standing *standing) {
    cJSON *rules = put(report, "rules", cJSON_CreateObject());
    put_rules(rules, "held", &standing->held);
    put_rules(rules, "broken", &standing->broken);
    put_rules(rules, "untested", &standing->untested);
}

/* So that a report can be read without its profile or scripts. */
static void put_own_rules(cJSON *report) {
    cJSON *list = put(report, "own_rules", cJSON_CreateArray());
    for (coproto_rule rule = COPROTO_RULE_COUNT; rule < coproto_rule_end(); rule++) {
        cJSON *object = put(list, NULL, cJSON_CreateObject());
        put_string(object, "rule", coproto_rule_id(rule));
        put_string(object, "level", coproto_level_name(coproto_rule_level(rule)));
        put_string(object, "text", coproto_rule_text(rule));
    }
}

static void put_extensions(cJSON *report) {
    cJSON *list = put(report, "extensions", cJSON_CreateArray());
    COPROTO_FOR_EACH_EXTENSION(number, coproto_extensions_in_use()) {
        put_string(list, NULL, coproto_extension_at(number)->name);
    }
}

static void put_exploration_summary(cJSON *report, const run_results *results) {
    put_string(report, "target", results->target);
    put_count(report, "seed", results->explored.seed);
    put_count(report, "sessions", results->explored.sessions);
    cJSON *kinds = put(report, "kinds", cJSON_CreateObject());
    for (size_t i = 0; i < COUNT_OF(results->explored.kinds); i++) {
        if (results->explored.kinds[i].name != NULL) {
            put_count(kinds, results->explored.kinds[i].name, results->explored.kinds[i].sessions);
        }
    }
    put_count(report, "steps", results->explored.steps);
    put_time(report, "seconds", results->duration);
    put_rules(report, "exercised", &results->exercised);
}

cJSON *report_tree(const run_results *results) {
    rule_standing standing = rule_standing_of(results);
    cJSON *report = cJSON_CreateObject();
    put_count(report, "version", REPORT_VERSION);
    put_string(report, "verdict", verdict_name(run_results_verdict(results)));
    put(report, "strict", cJSON_CreateBool(results->strict));
    char *basis = verdict_basis(results, &standing);
    put_string(report, "basis", basis);
    free(basis);
    put(report, "partial", cJSON_CreateBool(results->ending != RAN_TO_END));
    put_rules(report, "in_doubt", &standing.in_doubt);
    put_not_judged(report, &results->unjudged);
    put_findings(report, results, &standing);
    switch (results->kind) {
    case RESULTS_OF_SCENARIOS:
        put_scenario_summary(report, results, &standing);
        break;
    case RESULTS_OF_AUDIT:
        put_capture_summary(report, results);
        break;
    case RESULTS_OF_EXPLORATION:
        put_exploration_summary(report, results);
        break;
    }
    put_standing(report, &standing);
    put_own_rules(report);
    put_extensions(report);
    put_string(report, "transport", transport_name(results->limits.transport));
    put_choices(report, results->choices);
    put_strings(report, "notes", results->notes.items, results->notes.count);
    rule_standing_free(&standing);
    return report;
}

void report_json(FILE *out, const cJSON *tree) {
    char *printed = cJSON_Print(tree);
    memory_require(printed != NULL);
    fprintf(out, "%s\n", printed);
    cJSON_free(printed);
}
