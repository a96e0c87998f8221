#include "report/shared/limit_table.h"

#include "results/results.h"

static limit_row duration_row(const char *name, coproto_time value, coproto_time standard) {
    return (limit_row){name, LIMIT_SECONDS, in_seconds(value), in_seconds(standard)};
}

limit_table limit_table_of(const coproto_limits *limits) {
    coproto_limits standard = coproto_limits_standard();
    return (limit_table){{
        duration_row("handshake-timeout", limits->handshake_timeout, standard.handshake_timeout),
        duration_row("idle-timeout", limits->idle_timeout, standard.idle_timeout),
        duration_row("attempt-window", limits->attempt_window, standard.attempt_window),
        {"attempts", LIMIT_NUMBER, limits->attempts_per_window, standard.attempts_per_window},
        {"packet-rate", LIMIT_NUMBER, limits->packet_rate, standard.packet_rate},
        {"legacy-activation", LIMIT_SWITCH, limits->legacy_activation, standard.legacy_activation},
        {"interest-radius", LIMIT_NUMBER, coproto_interest_radius(limits), COPROTO_INTEREST_RADIUS},
    }};
}

bool limit_table_is_standard(const limit_table *table) {
    for (size_t i = 0; i < COUNT_OF(table->rows); i++) {
        if (table->rows[i].value != table->rows[i].standard) {
            return false;
        }
    }
    return true;
}
