/* What only the JSON report of an audit has. */
#include "report/json/parts.h"
#include "report/shared/wording.h"
#include "results/conclusion.h"

static void put_traffic(cJSON *report, const capture_summary *capture) {
    cJSON *players = put(report, "players", cJSON_CreateArray());
    for (size_t i = 0; i < capture->players.count; i++) {
        const audited_player *player = &capture->players.items[i];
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
    for (size_t i = 0; i < capture->hosts.count; i++) {
        cJSON *object = put(hosts, NULL, cJSON_CreateObject());
        put_count(object, "id", capture->hosts.items[i].id);
        put_time(object, "since", capture->hosts.items[i].since);
    }
    cJSON *packets = put(report, "packets", cJSON_CreateObject());
    for (int from_client = 0; from_client < 2; from_client++) {
        cJSON *counts = put(packets, from_client ? "client" : "relay", cJSON_CreateObject());
        for (coproto_type type = 0; type < coproto_type_end(); type++) {
            put_count(counts, packet_row_name(type), capture->packets[from_client][type]);
        }
    }
}

void put_capture_summary(cJSON *report, const run_results *results) {
    put_string(report, "capture", results->target);
    put_time(report, "seconds", results->duration);
    put_string(report, "line_unit", results->capture.place_name);
    cJSON *sides = put(report, "verdicts", cJSON_CreateObject());
    put_string(sides, "relay", verdict_name(run_results_side_verdict(results, true)));
    put_string(sides, "client", verdict_name(run_results_side_verdict(results, false)));
    cJSON *invisible = put(report, "invisible", cJSON_CreateArray());
    FOR_EACH_RULE(rule) {
        if (coproto_rule_has(rule, COPROTO_OFF_THE_WIRE)) {
            put_string(invisible, NULL, coproto_rule_id(rule));
        }
    }
    put_traffic(report, &results->capture);
}
