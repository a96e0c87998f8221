/* The summary of an audit. */
#include "report/shared/wording.h"
#include "report/terminal/summaries.h"

enum { PLAYERS_SHOWN = 40 };

static void add_field(page *out, const char *label, text *value) {
    page_field(out, label, INK_PLAIN, value->bytes);
    text_free(value);
}

static void add_players(page *out, const capture_summary *capture) {
    text value = {0};
    for (size_t i = 0; i < capture->players.count && i < PLAYERS_SHOWN; i++) {
        const audited_player *player = &capture->players.items[i];
        text_printf(&value, "connection %zu, player ", i);
        text_printf(&value, player->id != 0 ? "%u" : "unknown", player->id);
        text_printf(&value, ", from %s at %.1f s", player->address, in_seconds(player->opened));
        if (player->closed != COPROTO_NEVER) {
            text_printf(&value, ", %s at %.1f s", player->closed_by_relay ? "closed" : "left",
                        in_seconds(player->closed));
        }
        text_printf(&value, "; sent %llu, got %llu\n", (unsigned long long)player->sent,
                    (unsigned long long)player->received);
    }
    if (capture->connections > PLAYERS_SHOWN) {
        text_printf(&value, "and %llu more", (unsigned long long)(capture->connections - PLAYERS_SHOWN));
    }
    add_field(out, "players", &value);
    for (size_t i = 0; i < capture->hosts.count && i < PLAYERS_SHOWN; i++) {
        text_printf(&value, "player %u from %.1f s\n", capture->hosts.items[i].id,
                    in_seconds(capture->hosts.items[i].since));
    }
    add_field(out, "hosts", &value);
}

static void add_packets(page *out, const capture_summary *capture) {
    text value = {0};
    for (coproto_type type = 0; type < coproto_type_end(); type++) {
        if (capture->packets[0][type] + capture->packets[1][type] > 0) {
            text_printf(&value, "%-15s %9llu from clients %9llu from the relay\n", packet_row_name(type),
                        (unsigned long long)capture->packets[1][type],
                        (unsigned long long)capture->packets[0][type]);
        }
    }
    add_field(out, "packets", &value);
}

void page_add_capture_summary(page *self, const run_results *results) {
    text value = {0};
    text_printf(&value, "%s, %.1f s", results->target, in_seconds(results->duration));
    text_printf(&value, results->capture.port != 0 ? ", port %u" : "", results->capture.port);
    add_field(self, "capture", &value);
    add_players(self, &results->capture);
    add_packets(self, &results->capture);
}
