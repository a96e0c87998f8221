/* The steps that expect something of the relay. */
#include "driver/match.h"
#include "driver/play.h"
#include "script/template.h"

#include <coproto/descriptor.h>
#include <math.h>
#include <stdlib.h>

enum { SHOWN_BYTES = 300 };

/* A pattern, ready to be held against packets. */
typedef struct {
    cJSON *tree; /* NULL for $sent */
    coproto_packet sent;
    double sender_id;
    coproto_type type;
    text source;
} sought;

static bool sought_prepare(play *self, sought *wanted) {
    if (self->current->text != NULL) {
        if (template_expand(&self->scope, self->current->text, &wanted->source)) {
            wanted->tree = pattern_parse(&wanted->source, &self->cause);
        }
        wanted->type = pattern_type(wanted->tree);
        return wanted->tree != NULL || play_skip_for_cause(self);
    }
    if (self->last_sender == NULL) {
        return play_skip(self,
                         "line %u of its script expects a copy of the last line sent, and none was sent",
                         self->current->line);
    }
    memory_require(
        coproto_validate(self->last_line.bytes, self->last_line.length, COPROTO_FROM_CLIENT, &wanted->sent));
    wanted->type = wanted->sent.type;
    wanted->sender_id = self->last_sender->id;
    return true;
}

static void sought_free(sought *wanted) {
    cJSON_Delete(wanted->tree);
    coproto_packet_free(&wanted->sent);
    text_free(&wanted->source);
}

static char *sought_describe(const play *self, const sought *wanted, const char *prefix) {
    text described = {0};
    text_add_string(&described, prefix);
    const text *source = &wanted->source;
    if (wanted->tree == NULL) {
        text_printf(&described, "a copy, with playerId %.0f, of ", wanted->sender_id);
        source = &self->last_line;
    }
    text_add_printable(&described, source->bytes, source->length, SHOWN_BYTES);
    return described.bytes;
}

static size_t copy_misses(const sought *wanted, const coproto_packet *packet) {
    bool is_copy = judge_is_copy(&wanted->sent, packet);
    return (size_t)!is_copy + (packet->members.value[COPROTO_PLAYER_ID] != wanted->sender_id);
}

/* How far the line is from matching: 0 for a match, SIZE_MAX for another type. */
static size_t distance(const sought *wanted, arrival *received) {
    coproto_packet packet;
    if (!arrival_parse(received, wanted->type, &packet)) {
        return SIZE_MAX;
    }
    size_t misses =
        wanted->tree != NULL ? match_misses(wanted->tree, packet.json) : copy_misses(wanted, &packet);
    coproto_packet_free(&packet);
    return misses;
}

static arrival *find_match(const sought *wanted, const inbox *box, uint64_t from_serial) {
    for (size_t i = inbox_first_from(box, from_serial); i < box->lines.count; i++) {
        if (distance(wanted, &box->lines.items[i]) == 0) {
            return &box->lines.items[i];
        }
    }
    return NULL;
}

static void add_nearest(const sought *wanted, const inbox *box, text *out) {
    const arrival *nearest = NULL;
    size_t least = SIZE_MAX - 1;
    for (size_t i = 0; i < box->lines.count; i++) {
        size_t misses = distance(wanted, &box->lines.items[i]);
        if (misses <= least) {
            least = misses;
            nearest = &box->lines.items[i];
        }
    }
    if (nearest != NULL) {
        text_add_string(out, "; the nearest was ");
        text_add_printable(out, nearest->line, nearest->length, SHOWN_BYTES);
    }
}

static bool report_missing(play *self, const script_client *who, const sought *wanted) {
    char *expected = sought_describe(self, wanted, "");
    text actual = {0};
    text_printf(&actual, "no such packet came within %.3g s",
                (double)self->settings->judging.deadline / COPROTO_SECOND);
    add_nearest(wanted, &who->received, &actual);
    symptom seen = coproto_is_forwarded(wanted->type) ? SYMPTOM_NO_COPY : SYMPTOM_NO_NOTICE;
    shortfall unmet = {who,          pattern_main_rule(wanted->type),  seen,
                       wanted->type, "did not get an expected packet", expected,
                       actual.bytes};
    bool goes_on = play_allows_loss(self, &unmet) || play_fall_short(self, &unmet);
    free(expected);
    text_free(&actual);
    cJSON_Delete(self->last_match);
    self->last_match = NULL;
    return goes_on;
}

static bool await_match(play *self, script_client *who, const sought *wanted) {
    coproto_time until = link_now(self->link) + self->settings->judging.deadline;
    uint64_t unseen = 0;
    const arrival *match = NULL;
    while ((match = find_match(wanted, &who->received, unseen)) == NULL) {
        if (who->ended || who->stalled || link_now(self->link) >= until) {
            return report_missing(self, who, wanted);
        }
        unseen = self->arrivals;
        self->has_waited = true;
        if (!play_wait_once(self, until)) {
            return false;
        }
    }
    for (const arrival *each = self->body->numbers.count > 0 ? match : NULL; each != NULL;
         each = find_match(wanted, &who->received, each->serial + 1)) {
        cJSON_Delete(self->last_match);
        self->last_match = cJSON_ParseWithLength(each->line, each->length);
    }
    inbox_remove(&who->received, match);
    return true;
}

bool play_expect(play *self, script_client *who) {
    sought wanted = {0};
    bool goes_on = sought_prepare(self, &wanted) && await_match(self, who, &wanted);
    sought_free(&wanted);
    return goes_on;
}

bool play_keep_number(play *self) {
    const step *keeping = self->current;
    size_t index = steps_find_number(self->body, span_of(keeping->left));
    while (self->numbers.count <= index) {
        LIST_ADD(self->numbers, NAN);
    }
    self->numbers.items[index] =
        cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(self->last_match, keeping->right));
    return isfinite(self->numbers.items[index]) ||
           play_skip(
               self,
               "line %u of its script keeps `%s`, and the packet that met the last `<` has no such number",
               keeping->line, keeping->right);
}

static bool check_absent(play *self, const script_client *who, const sought *wanted) {
    const arrival *match = find_match(wanted, &who->received, self->last_active_step.serial);
    if (match == NULL) {
        return true;
    }
    char *expected = sought_describe(self, wanted, "nothing like ");
    text actual = {0};
    text_add_printable(&actual, match->line, match->length, SHOWN_BYTES);
    play_fall_short(self,
                    &(shortfall){who, pattern_main_rule(wanted->type), SYMPTOM_WRONG_RECIPIENT, wanted->type,
                                 "got a packet that it should not have", expected, actual.bytes});
    free(expected);
    text_free(&actual);
    return false;
}

bool play_forbid(play *self, script_client *who) {
    sought wanted = {0};
    bool goes_on = sought_prepare(self, &wanted) && check_absent(self, who, &wanted);
    sought_free(&wanted);
    return goes_on;
}

static bool report_still_open(play *self, const script_client *who, coproto_time allowance) {
    char *actual = string_printf("it was still open after %g s", (double)allowance / COPROTO_SECOND);
    play_fall_short(self, &(shortfall){who, COPROTO_RULE_NONE, SYMPTOM_NO_CLOSE, COPROTO_NO_PACKET,
                                       "was not closed", "the relay closes the connection", actual});
    free(actual);
    return false;
}

bool play_expect_closed(play *self, script_client *who) {
    coproto_time allowance = self->settings->judging.deadline;
    const char *within = self->current->duration;
    if (within != NULL && !expression_duration(&self->scope, span_of(within), &allowance)) {
        return play_skip_for_cause(self);
    }
    /* The judge's tolerance for a timeout grows with the deadline, and the wait has to outlast it. */
    if (within != NULL && self->settings->judging.deadline > JUDGE_DEADLINE) {
        allowance += self->settings->judging.deadline - JUDGE_DEADLINE;
    }
    coproto_time until = self->step_began + allowance;
    while (!who->ended) {
        if (who->stalled || link_now(self->link) >= until) {
            return report_still_open(self, who, allowance);
        }
        self->has_waited = true;
        if (!play_wait_once(self, until)) {
            return false;
        }
    }
    who->close_expected = true;
    return true;
}

bool play_expect_alive(play *self, script_client *who) {
    return !who->dropped ||
           play_fall_short(self,
                           &(shortfall){who, COPROTO_SES_13, SYMPTOM_CLOSE, COPROTO_NO_PACKET, "was closed",
                                        "the connection stays open", "the relay closed it"});
}
