#include "report/json_values.h"

#include "report/wire_excerpt.h"
#include "report/wire_steps.h"
#include "support/clean_text.h"

cJSON *put(cJSON *parent, const char *name, cJSON *item) {
    memory_require(name != NULL ? cJSON_AddItemToObject(parent, name, item)
                                : cJSON_AddItemToArray(parent, item));
    return item;
}

void put_string(cJSON *parent, const char *name, const char *string) {
    text clean = {0};
    text_add_clean(&clean, string);
    put(parent, name, cJSON_CreateString(text_string(&clean)));
    text_free(&clean);
}

void put_strings(cJSON *parent, const char *name, char *const *strings, size_t count) {
    cJSON *list = put(parent, name, cJSON_CreateArray());
    for (size_t i = 0; i < count; i++) {
        put_string(list, NULL, strings[i]);
    }
}

void put_count(cJSON *parent, const char *name, uint64_t count) {
    put(parent, name, cJSON_CreateNumber((double)count));
}

void put_time(cJSON *parent, const char *name, coproto_time time) {
    coproto_time microseconds = time / 1000;
    put(parent, name, cJSON_CreateNumber((double)microseconds / 1e6));
}

void put_rules(cJSON *parent, const char *name, const rule_set *rules) {
    cJSON *ids = put(parent, name, cJSON_CreateArray());
    FOR_EACH_RULE(rule) {
        if (rule_set_has(rules, rule)) {
            put_string(ids, NULL, coproto_rule_id(rule));
        }
    }
}

cJSON *put_finding(cJSON *findings, const finding *found) {
    cJSON *object = put(findings, NULL, cJSON_CreateObject());
    put_string(object, "rule", coproto_rule_id(found->rule));
    put_string(object, "level", coproto_level_name(coproto_rule_level(found->rule)));
    put_string(object, "message", found->message);
    put_count(object, "line", found->place);
    return object;
}

void put_choices(cJSON *report, choice_set choices) {
    cJSON *list = put(report, "choices", cJSON_CreateArray());
    for (unsigned i = 0; i < CHOICE_COUNT; i++) {
        if ((choices >> i & 1) != 0) {
            cJSON *object = put(list, NULL, cJSON_CreateObject());
            put_string(object, "rule", coproto_rule_id(choice_rule((choice)i)));
            put_string(object, "text", choice_text((choice)i));
        }
    }
}

void put_finding_details(cJSON *object, const finding *found) {
    put_string(object, "text", coproto_rule_text(found->rule));
    put_string(object, "expected", found->expected);
    put_string(object, "actual", found->actual);
    rule_set suspects = found->suspects;
    rule_set_add(&suspects, found->rule);
    put_rules(object, "suspects", &suspects);
}

void put_wire(cJSON *object, const transcript *record, const finding *found) {
    wire_excerpt excerpt = wire_excerpt_of(record, found);
    put_strings(object, "wire", excerpt.items, excerpt.count);
    wire_excerpt_free(&excerpt);
    put(object, "sequence", sequence_of(record, found));
}

cJSON *sequence_of(const transcript *record, const finding *found) {
    cJSON *sequence = cJSON_CreateArray();
    wire_steps steps = wire_steps_of(record, found);
    for (size_t i = 0; i < steps.count; i++) {
        const wire_step *step = &steps.items[i];
        cJSON *object = put(sequence, NULL, cJSON_CreateObject());
        put_time(object, "time", step->elapsed);
        put_count(object, "connection", step->connection);
        put_string(object, "client", step->client);
        put_string(object, "event", step->kind->name);
        put_string(object, "bytes", step->bytes);
        put(object, "unended", cJSON_CreateBool(step->unended));
        put(object, "marked", cJSON_CreateBool(i + 1 == steps.count));
    }
    wire_steps_free(&steps);
    return sequence;
}

void put_standing(cJSON *report, const rule_standing *standing) {
    cJSON *rules = put(report, "rules", cJSON_CreateObject());
    put_rules(rules, "held", &standing->held);
    put_rules(rules, "broken", &standing->broken);
    put_rules(rules, "untested", &standing->untested);
}

void print_tree(FILE *out, const cJSON *report) {
    char *printed = cJSON_Print(report);
    memory_require(printed != NULL);
    fprintf(out, "%s\n", printed);
    cJSON_free(printed);
}

void print_and_delete(FILE *out, cJSON *report) {
    print_tree(out, report);
    cJSON_Delete(report);
}
