#include "judge/findings.h"

#include "judge/backlog.h"
#include "judge/clients.h"
#include "judge/places.h"
#include "judge/suspects.h"

enum { FINDINGS_PER_RULE = 10, SHOWN_BYTES = 240 };

static bool is_absence(breach broken) {
    return (broken.symptoms & SYMPTOMS_OF_ABSENCE) != 0;
}

static char *describe_message(judge *self, const char *fault, const occasion *seen) {
    text message = {0};
    text_printf(&message, "%s ", client_label(self, seen->at));
    for (; *fault != '\0'; fault++) {
        if (*fault == '@') {
            text_add_string(&message,
                            seen->about != NULL ? client_label(self, seen->about) : "an unknown player");
        } else {
            text_add(&message, fault, 1);
        }
    }
    return message.bytes;
}

static char *describe_expected(judge *self, breach broken, const occasion *seen) {
    bool missing = is_absence(broken);
    text expected = {0};
    if (seen->expected != NULL) {
        text_add_string(&expected, seen->expected);
    } else {
        text_add_string(&expected, missing ? "a copy of " : "no such packet");
    }
    if (seen->cause != NULL) {
        text_add_string(&expected, missing && seen->expected == NULL ? "" : ", after ");
        text_add_printable(&expected, seen->cause->excerpt, seen->cause->excerpt_length, SHOWN_BYTES);
    }
    if (seen->cause != NULL && seen->about != NULL) {
        places_describe(self, broken, seen->about, seen->cause, seen->at, &expected);
    }
    return expected.bytes;
}

static char *describe_actual(const judge *self, const occasion *seen, bool missing) {
    text actual = {0};
    if (seen->actual != NULL) {
        text_add_string(&actual, seen->actual);
    } else if (missing) {
        text_printf(&actual, "none within %.3g s", (double)self->settings.deadline / COPROTO_SECOND);
    } else {
        text_add_printable(&actual, self->line, self->line_length, SHOWN_BYTES);
    }
    return actual.bytes;
}

finding finding_describe(judge *self, breach broken, const occasion *seen) {
    bool missing = is_absence(broken);
    finding found = {
        .symptoms = broken.symptoms,
        .rule = broken.likeliest,
        .message = describe_message(self, broken.fault, seen),
        .expected = describe_expected(self, broken, seen),
        .actual = describe_actual(self, seen, missing),
        .connection = seen->at->connection,
        .time = self->clock,
        .place = seen->place != 0 ? seen->place : self->place,
        .overdue = missing,
    };
    if (missing && seen->cause != NULL) {
        found.place = seen->cause->place;
        found.time = self->settings.real_traffic ? seen->cause->sent : found.time;
    }
    if (coproto_rule_binds_relay(found.rule)) {
        suspect_side_effects(self, &broken);
    }
    FOR_EACH_RULE(rule) {
        if (rule_set_has(&broken.suspects, rule) &&
            coproto_rule_applies(rule, self->settings.limits.transport) &&
            coproto_rule_level(rule) == coproto_rule_level(found.rule)) {
            rule_set_add(&found.suspects, rule);
        }
    }
    return found;
}

static time_span usual_span(const judge *self, breach broken, const occasion *seen) {
    const sent_line *cause = seen->cause;
    if (cause != NULL && is_absence(broken)) {
        return (time_span){cause->sent, cause->sent + self->settings.deadline};
    }
    if ((broken.symptoms & (SYMPTOM_CLOSE | SYMPTOM_NO_CLOSE | SYMPTOM_CLIENT_CONDUCT)) != 0) {
        return (time_span){self->now, self->now};
    }
    coproto_time arrived = backlog_arrival(self, seen->at);
    return (time_span){cause != NULL ? later(cause->sent, arrived - self->settings.deadline) : arrived,
                       self->now};
}

sighting sighting_of(const judge *self, breach broken, const occasion *seen) {
    return (sighting){.symptoms = broken.symptoms,
                      .at = seen->at,
                      .about = seen->about,
                      .line_sent = seen->cause != NULL ? seen->cause->sent : 0,
                      .player_id = seen->player_id,
                      .type = seen->type,
                      .when = seen->when.latest != 0 ? seen->when : usual_span(self, broken, seen)};
}

static const excuse *consult(judge *self, const sighting *seen) {
    const excuse *used = excuse_for(self, seen);
    if (used != NULL) {
        excuse_note_use(self, used, seen);
    }
    return used;
}

/* No more than the SHOULD is proven, and a MUST that it stands in for stays in doubt. */
static void keep(judge *self, finding found, const excuse *used) {
    if (used != NULL) {
        if (coproto_rule_level(found.rule) == COPROTO_MUST) {
            found.in_doubt = found.rule;
            found.doubtful_place = used->place;
            found.suspects = (rule_set){0};
        }
        found.rule = used->stand_in;
        rule_set_add(&found.suspects, found.rule);
    }
    LIST_ADD(self->verdict.findings, found);
}

static bool could_be_either_should(coproto_rule likeliest, const excuse *used) {
    return used != NULL && coproto_rule_level(likeliest) == COPROTO_SHOULD && likeliest != used->stand_in;
}

/* Counts the breach, and says whether it is worth a finding: each rule gets a few, and each doubt one. */
static bool admit(judge *self, coproto_rule likeliest, const excuse *used) {
    if (excuse_prevents_finding(used)) {
        return false;
    }
    if (could_be_either_should(likeliest, used)) {
        self->verdict.unjudged.packets[NOT_JUDGED_EITHER_SHOULD]++;
        return false;
    }
    coproto_rule rule = used != NULL ? used->stand_in : likeliest;
    bool is_new_doubt = used != NULL && !rule_set_has(&self->stood_in_for, likeliest);
    if (is_new_doubt) {
        rule_set_add(&self->stood_in_for, likeliest);
    }
    note_exercised(self, rule);
    self->failed |= coproto_rule_level(rule) == COPROTO_MUST;
    return ++self->verdict.breaches[rule] <= FINDINGS_PER_RULE || is_new_doubt;
}

/* A missing copy belongs to the moment of its line, however much later it is missed. */
static bool is_in_window(const judge *self, const sighting *seen, coproto_time noticed) {
    bool is_missing_copy = (seen->symptoms & SYMPTOMS_OF_ABSENCE) != 0 && seen->line_sent != 0;
    return window_has(self->settings.window, is_missing_copy ? seen->line_sent : noticed);
}

const excuse *report(judge *self, breach broken, const occasion *seen) {
    if (!is_breach(broken)) {
        return NULL;
    }
    sighting sighted = sighting_of(self, broken, seen);
    if (!is_in_window(self, &sighted, self->clock)) {
        return excuse_for(self, &sighted);
    }
    const excuse *used = consult(self, &sighted);
    if (admit(self, broken.likeliest, used)) {
        keep(self, finding_describe(self, broken, seen), used);
    }
    return used;
}

const excuse *report_described(judge *self, const sighting *seen, finding found) {
    bool counts = is_in_window(self, seen, found.time);
    const excuse *used = counts ? consult(self, seen) : excuse_for(self, seen);
    if (counts && admit(self, found.rule, used)) {
        keep(self, found, used);
    } else {
        finding_free(&found);
    }
    return used;
}

void report_sender(judge *self, client *sender, const sent_line *sent, breach broken, const char *expected) {
    text line = {0};
    text_add_printable(&line, sent->excerpt, sent->excerpt_length, sent->excerpt_length);
    report(self, broken, &(occasion){.at = sender, .expected = expected, .actual = line.bytes});
    text_free(&line);
}

void report_not_due(judge *self, const sighting *seen) {
    const excuse *used = excuse_for(self, seen);
    self->verdict.unjudged.packets[excuse_prevents_finding(used) ? used->reason : NOT_JUDGED_NOT_DUE] +=
        is_in_window(self, seen, self->clock);
}

void report_if_due(judge *self, breach broken, const occasion *seen, bool is_due) {
    if (is_due) {
        report(self, broken, seen);
    } else if (is_breach(broken)) {
        sighting sighted = sighting_of(self, broken, seen);
        report_not_due(self, &sighted);
    }
}

const excuse *excuse_that_would_cover(judge *self, breach broken, const occasion *seen) {
    sighting sighted = sighting_of(self, broken, seen);
    return excuse_for(self, &sighted);
}

bool would_be_finding(judge *self, breach broken, const occasion *seen) {
    if (!is_breach(broken)) {
        return false;
    }
    const excuse *covering = excuse_that_would_cover(self, broken, seen);
    return !excuse_prevents_finding(covering) && !could_be_either_should(broken.likeliest, covering);
}

bool is_worth_awaiting(judge *self, breach broken, const occasion *seen) {
    if (!would_be_finding(self, broken, seen)) {
        return false;
    }
    const excuse *covering = excuse_that_would_cover(self, broken, seen);
    coproto_rule rule = covering != NULL ? covering->stand_in : broken.likeliest;
    bool is_new_doubt = covering != NULL && !rule_set_has(&self->stood_in_for, broken.likeliest);
    return coproto_rule_level(rule) == COPROTO_MUST || self->verdict.breaches[rule] == 0 || is_new_doubt;
}
