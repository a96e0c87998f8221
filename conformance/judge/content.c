#include "judge/content.h"

#include <cjson/cJSON.h>
#include <stdlib.h>
#include <string.h>

static const coproto_field *next_change(const coproto_descriptor *type, const coproto_field *field,
                                        const coproto_record *sent, const coproto_record *received,
                                        coproto_level level) {
    do {
        field = coproto_next_change(type, field, sent, received);
    } while (field != NULL && coproto_rule_level(coproto_change_rule(type, field)) != level);
    return field;
}

static bool is_same(const coproto_descriptor *type, const coproto_record *sent,
                    const coproto_record *received) {
    return next_change(type, NULL, sent, received, COPROTO_MUST) == NULL;
}

/* Entries usually keep their order, so the search starts after the last match. Among several matches, the
 * one that a relay has most right to forward wins. */
static size_t find_entry(const sent_line *sent, const coproto_record *received, const bool *taken,
                         size_t start) {
    const coproto_descriptor *entry = coproto_describe(sent->type)->entries;
    size_t count = sent->npc_count;
    size_t best = count;
    for (size_t step = 0; step < count; step++) {
        size_t i = (start + step) % count;
        if (!taken[i] && (best == count || sent->npcs[i].fate < sent->npcs[best].fate) &&
            is_same(entry, &sent->npcs[i], received)) {
            best = i;
            if (sent->npcs[i].fate == COPROTO_MUST_ACCEPT) {
                break;
            }
        }
    }
    return best;
}

size_t content_match_entries(const sent_line *sent, const coproto_packet *received, bool *taken) {
    size_t start = 0;
    for (size_t i = 0; i < received->npc_count; i++) {
        size_t match = find_entry(sent, &received->npcs[i], taken, start);
        if (match == sent->npc_count) {
            return i;
        }
        taken[match] = true;
        start = match + 1;
    }
    return received->npc_count;
}

static size_t count_matched(const sent_line *sent, const coproto_packet *received) {
    if (received->npc_count == 0) {
        return 0;
    }
    bool *taken = memory_new(sent->npc_count * sizeof *taken);
    size_t matched = content_match_entries(sent, received, taken);
    free(taken);
    return matched;
}

bool content_is_copy(const sent_line *sent, const coproto_packet *received) {
    return is_same(coproto_describe(sent->type), &sent->members, &received->members) &&
           received->npc_count <= sent->npc_count && count_matched(sent, received) == received->npc_count;
}

bool judge_is_copy(const coproto_packet *sent, const coproto_packet *received) {
    sent_line original = {
        .type = sent->type, .members = sent->members, .npcs = sent->npcs, .npc_count = sent->npc_count};
    return sent->type == received->type && coproto_is_forwarded(sent->type) &&
           content_is_copy(&original, received) && (received->npc_count > 0 || sent->npc_count == 0);
}

static content_changes changes_of(const coproto_descriptor *type, const coproto_record *sent,
                                  const coproto_record *received) {
    content_changes found = {.rule = type->rules.content};
    for (const coproto_field *field = NULL;
         (field = next_change(type, field, sent, received, COPROTO_MUST)) != NULL;) {
        coproto_rule rule = coproto_change_rule(type, field);
        if (found.count++ == 0) {
            found.first = field;
            found.rule = rule;
        } else if (rule != found.rule) {
            found.rule = type->rules.content;
        }
        if (field->related_rule != COPROTO_RULE_NONE) {
            rule_set_add(&found.related, field->related_rule);
        }
    }
    return found;
}

content_changes content_changes_in(const sent_line *sent, const coproto_packet *received) {
    const coproto_descriptor *type = coproto_describe(sent->type);
    size_t matched = count_matched(sent, received);
    if (matched == received->npc_count) {
        return changes_of(type, &sent->members, &received->members);
    }
    content_changes nearest = {.count = (unsigned)type->entries->field_count,
                               .rule = type->entries->rules.content};
    for (size_t i = 0; i < sent->npc_count; i++) {
        content_changes changes = changes_of(type->entries, &sent->npcs[i], &received->npcs[matched]);
        nearest = changes.count < nearest.count ? changes : nearest;
    }
    return nearest;
}

const coproto_field *content_minor_change(const sent_line *sent, const coproto_packet *received) {
    return next_change(coproto_describe(sent->type), NULL, &sent->members, &received->members,
                       COPROTO_SHOULD);
}

uint64_t content_unknown_member(const coproto_packet *packet) {
    const cJSON *member = NULL;
    cJSON_ArrayForEach(member, packet->json) {
        if (strcmp(member->string, "type") != 0 &&
            coproto_field_find(coproto_describe(packet->type), member->string) == NULL) {
            return hash_of(member->string, strlen(member->string));
        }
    }
    return 0;
}

bool content_has_member(const coproto_packet *packet, uint64_t name_hash) {
    const cJSON *member = NULL;
    cJSON_ArrayForEach(member, packet->json) {
        if (hash_of(member->string, strlen(member->string)) == name_hash) {
            return true;
        }
    }
    return false;
}

uint64_t content_type_hash(const coproto_packet *packet) {
    if (packet->type != COPROTO_UNKNOWN_TYPE) {
        return 0;
    }
    const char *name = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(packet->json, "type"));
    return name != NULL ? hash_of(name, strlen(name)) : 0;
}
