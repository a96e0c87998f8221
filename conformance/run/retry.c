#include "run/retry.h"

static bool is_clean_result_trusted(try_summary tried) {
    bool was_hasty =
        tried.level == 0 && (tried.runner_was_late || (tried.had_short_deadline && tried.outlasted_deadline));
    return !tried.was_skipped || !was_hasty;
}

static bool are_findings_trusted(try_summary tried) {
    if (tried.findings == EVIDENCE_CERTAIN) {
        return true;
    }
    if (tried.runner_was_late) {
        return false;
    }
    /* A relay that is starved of the processor misses deadlines, and may still have an earlier scenario's
     * clients when this one begins. Either has to happen twice. */
    bool may_be_starved =
        tried.number == 1 && (tried.missed_something || (tried.found_at_start && !tried.on_new_relay));
    return tried.level == RETRY_LAST_LEVEL ||
           (tried.findings == EVIDENCE_TRANSCRIPT && !tried.had_short_deadline && !may_be_starved);
}

static bool is_trusted(try_summary tried) {
    if (tried.relay != RELAY_SERVING) {
        return tried.relay == RELAY_DOWN || tried.has_hung_before;
    }
    return tried.findings == EVIDENCE_NO_FINDING ? is_clean_result_trusted(tried)
                                                 : are_findings_trusted(tried);
}

retry_decision retry_decide(try_summary tried) {
    if (is_trusted(tried)) {
        return RETRY_ACCEPT;
    }
    /* A new relay cannot show a hang that earlier scenarios brought about. */
    bool may_need_history = tried.was_out_before || (tried.has_hang_vanished && !tried.on_new_relay);
    if (tried.relay == RELAY_SILENT && (!tried.can_restart || may_need_history)) {
        return RETRY_PROBE_LONGER;
    }
    return tried.number < RETRY_MOST_TRIES ? RETRY_PLAY_AGAIN : RETRY_GIVE_UP;
}
