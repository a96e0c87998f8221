#include "results/case_result.h"

#include <stdlib.h>

finding *case_result_add_finding(case_result *result, const finding *found, wire_steps wire) {
    LIST_ADD(result->findings, finding_copy(found));
    LIST_ADD(result->wires, wire);
    result->outcome = finding_list_first_must(&result->findings) != NULL ? VERDICT_FAIL : VERDICT_WARN;
    return &result->findings.items[result->findings.count - 1];
}

void case_result_drop_findings(case_result *result) {
    finding_list_free(&result->findings);
    while (result->wires.count > 0) {
        wire_steps_free(&result->wires.items[--result->wires.count]);
    }
}

const wire_steps *case_result_wire(const case_result *result, const finding *found) {
    return &result->wires.items[found - result->findings.items];
}

const short_script *case_result_script(const case_result *result, coproto_rule rule) {
    for (size_t i = 0; i < result->scripts.count; i++) {
        if (result->scripts.items[i].rule == rule) {
            return &result->scripts.items[i];
        }
    }
    return NULL;
}

bool case_result_breaks(const case_result *result, bool strict) {
    return result->outcome == VERDICT_FAIL || (strict && result->findings.count > 0);
}

void case_result_free(case_result *result) {
    case_result_drop_findings(result);
    free(result->wires.items);
    free(result->name);
    free(result->title);
    free(result->file);
    free(result->case_file);
    free(result->rerun);
    free(result->skip_reason);
    free(result->stand_in);
    free(result->relay_output);
    text_free(&result->input);
    free(result->discovered.capture);
    for (size_t i = 0; i < result->scripts.count; i++) {
        free(result->scripts.items[i].text);
        free(result->scripts.items[i].file);
    }
    free(result->scripts.items);
    *result = (case_result){0};
}
