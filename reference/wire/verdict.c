#include "verdict.h"

#include <stdio.h>
#include <string.h>

/* Among equal fates, the first that names a rule stands. */
static void raise_fate(coproto_record *record, coproto_ruling ruling) {
    bool names_first_rule = ruling.fate == record->fate && record->fate_rule == COPROTO_RULE_NONE;
    if (ruling.fate != COPROTO_MUST_ACCEPT && (ruling.fate > record->fate || names_first_rule)) {
        record->fate = ruling.fate;
        record->fate_rule = ruling.rule;
    }
}

/* Makes room after the issues that weigh as much or more. NULL if those fill the list. */
static coproto_issue *insert_issue(coproto_packet *packet, coproto_level level) {
    size_t place = 0;
    while (place < packet->issue_count && coproto_rule_level(packet->issues[place].rule) >= level) {
        place++;
    }
    if (place == COPROTO_MAX_ISSUES) {
        return NULL;
    }
    if (packet->issue_count < COPROTO_MAX_ISSUES) {
        packet->issue_count++;
    }
    coproto_issue *issue = &packet->issues[place];
    memmove(issue + 1, issue, (packet->issue_count - 1 - place) * sizeof *issue);
    return issue;
}

static void write_path(const subject *about, const char *name, coproto_issue *issue) {
    const char *last = name != NULL ? name : "";
    if (about->record == &about->packet->members) {
        snprintf(issue->path, sizeof issue->path, "%s", last);
    } else {
        snprintf(issue->path, sizeof issue->path, "npcs[%td]%s%s", about->record - about->packet->npcs,
                 name != NULL ? "." : "", last);
    }
}

void coproto_pass_ruling(const subject *about, coproto_ruling ruling, const char *name, const char *message,
                         size_t position) {
    if (about->muted) {
        return;
    }
    raise_fate(about->record, ruling);
    if ((ruling.effects & COPROTO_UNUSABLE) != 0) {
        about->packet->usable = false;
    }
    if ((ruling.effects & COPROTO_REPORTED) == 0) {
        return;
    }
    coproto_issue *issue = insert_issue(about->packet, coproto_rule_level(ruling.rule));
    if (issue != NULL) {
        *issue = (coproto_issue){.rule = ruling.rule, .message = message, .position = position};
        write_path(about, name, issue);
    }
}

void coproto_note_mistyped(const subject *about, const char *name, const char *message) {
    coproto_issue *kept = &about->packet->mistyped;
    if (!about->muted && !about->by_relay_rules && kept->rule == COPROTO_RULE_NONE) {
        *kept = (coproto_issue){.rule = COPROTO_CLN_1, .message = message};
        write_path(about, name, kept);
    }
}
