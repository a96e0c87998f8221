#include "members.h"

#include "characters.h"
#include "coproto/json.h"
#include "reading.h"
#include "record.h"
#include "rulings.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

typedef struct {
    const cJSON *items[COPROTO_MEMBER_LIMIT]; /* the last copy of each */
    bool repeated[COPROTO_MEMBER_LIMIT];
} found_members;

static bool holds_unportable_number(const cJSON *item) {
    if (item->type == cJSON_Number) {
        bool overflows = isinf(item->valuedouble) && coproto_json_spelling(item) != COPROTO_SPELLED_AS_WORD;
        return overflows || (coproto_json_spelling(item) & COPROTO_SPELLED_LONG) != 0;
    }
    for (const cJSON *child = item->child; child != NULL; child = child->next) {
        if (holds_unportable_number(child)) {
            return true;
        }
    }
    return false;
}

/* For a value that no check describes. */
static void judge_opaque(const subject *about, const cJSON *item) {
    if (item != NULL && holds_unportable_number(item)) {
        coproto_pass_ruling(about, (coproto_ruling)REFUSABLE(O_16), NULL,
                            "a number that overflows or is over 63 characters long", 0);
    }
}

/* Members mostly come in the descriptor's order, so the search starts after the last match. */
static const coproto_field *find_field(const coproto_descriptor *descriptor, const char *name, size_t *next) {
    for (size_t tried = 0; tried < descriptor->field_count; tried++) {
        const coproto_field *field = &descriptor->fields[*next];
        *next = *next + 1 < descriptor->field_count ? *next + 1 : 0;
        if (same_name(name, coproto_field_name(field))) {
            return field;
        }
    }
    return NULL;
}

static void collect(const subject *about, const coproto_descriptor *descriptor, const cJSON *object,
                    found_members *found) {
    size_t next = 0;
    for (const cJSON *item = object->child; item != NULL; item = item->next) {
        if (about->record == &about->packet->members && same_name(item->string, "type")) {
            continue;
        }
        const coproto_field *field = find_field(descriptor, item->string, &next);
        if (field == NULL) {
            about->packet->traits |= COPROTO_TRAIT_UNKNOWN_MEMBER;
            judge_opaque(about, item);
            continue;
        }
        found->repeated[field->member] = found->items[field->member] != NULL;
        found->items[field->member] = item;
    }
}

static bool rejects(coproto_ruling ruling) {
    return ruling.fate >= COPROTO_SHOULD_REJECT;
}

/* A relay may keep numbers as 32-bit floats, as the game does, so the milder of the two fates holds. */
static const coproto_zone *decide_zone(const coproto_check *check, double value) {
    static const coproto_zone ON_THE_EDGE = {
        .ruling = {COPROTO_MAY_ACCEPT, COPROTO_RULE_NONE, COPROTO_UNUSABLE}};
    const coproto_zone *exact = coproto_check_zone(check, value);
    if (!rejects(exact->ruling) || check->kind != COPROTO_KIND_NUMBER || fabs(value) > FLT_MAX) {
        return exact;
    }
    const coproto_zone *rounded = coproto_check_zone(check, (float)value);
    if (!rejects(rounded->ruling)) {
        return &ON_THE_EDGE;
    }
    return rounded->ruling.fate < exact->ruling.fate ? rounded : exact;
}

static bool says_nothing(coproto_ruling ruling) {
    return ruling.fate == COPROTO_MUST_ACCEPT && ruling.effects == 0;
}

static void apply(const subject *about, const coproto_field *field, coproto_ruling ruling,
                  const char *message) {
    coproto_member member = field->member;
    if ((ruling.effects & COPROTO_FLAWED) != 0) {
        coproto_record_mark(about->record, member, COPROTO_IS_FLAWED, true);
    }
    if ((ruling.effects & COPROTO_VOID) != 0) {
        coproto_record_mark(about->record, member, COPROTO_IS_READABLE, false);
    }
    coproto_pass_ruling(about, ruling, coproto_field_name(field), message, 0);
}

/* A value that is out of range is reported as that, however it is spelled. */
static void judge_reading(const subject *about, const coproto_field *field, const coproto_check *check,
                          reading got) {
    if (got.readable && check->zones != NULL) {
        const coproto_zone *zone = decide_zone(check, got.value);
        if (!says_nothing(zone->ruling)) {
            apply(about, field, zone->ruling, zone->message);
        }
        if (rejects(zone->ruling)) {
            return;
        }
    }
    if (!says_nothing(check->forms[got.form])) {
        apply(about, field, check->forms[got.form], coproto_reading_message(got, check->kind));
    }
}

static bool is_spelled(const cJSON *item, coproto_spelling spelling) {
    return item != NULL && item->type == cJSON_Number && (coproto_json_spelling(item) & spelling) != 0;
}

static void decode_member(subject about, const coproto_field *field, const coproto_check *check,
                          const cJSON *item) {
    coproto_member member = field->member;
    reading got = coproto_read_member(item, check);
    if (got.readable && check->kind == COPROTO_KIND_STRING) {
        coproto_keep_text(about.packet, about.record, member, item->valuestring);
    } else if (got.readable) {
        coproto_record_set(about.record, member, got.value);
    } else if (got.form != COPROTO_FORM_MISSING && got.form != COPROTO_FORM_NULL) {
        coproto_record_mark(about.record, member, COPROTO_IS_GIVEN, true);
    }
    /* A bare NaN has been reported already, as a fault of the whole line. */
    if (is_spelled(item, COPROTO_SPELLED_AS_WORD) && about.record == &about.packet->members) {
        about.muted = true;
    }
    judge_reading(&about, field, check, got);
    if (got.form != COPROTO_FORM_PLAIN && coproto_check_is_mistyped(check, got.form)) {
        coproto_note_mistyped(&about, coproto_field_name(field), coproto_reading_message(got, check->kind));
    }
    if (is_spelled(item, COPROTO_SPELLED_LONG)) {
        apply(&about, field, (coproto_ruling)UNDECIDED, NULL);
    } else if ((got.form == COPROTO_FORM_WRONG_KIND || check->tree != NULL) &&
               cJSON_GetArrayItem(item, 0) != NULL) {
        judge_opaque(&about, item);
    }
}

/* The usual case, done quickly: a plainly written number in a zone that has nothing to say. */
static bool take_ordinary_number(coproto_record *record, coproto_member member, const coproto_check *check,
                                 const cJSON *item) {
    bool ordinary = check->kind == COPROTO_KIND_NUMBER && check->zones != NULL &&
                    item->type == cJSON_Number && coproto_json_spelling(item) <= COPROTO_SPELLED_AS_FLOAT &&
                    isfinite(item->valuedouble) &&
                    says_nothing(coproto_check_zone(check, item->valuedouble)->ruling);
    if (ordinary) {
        coproto_record_set(record, member, item->valuedouble);
    }
    return ordinary;
}

/* Parsers differ on which copy counts, so none is judged. */
static void decode_repeated(subject about, const coproto_field *field, const coproto_check *check,
                            const cJSON *item) {
    apply(&about, field, (coproto_ruling){COPROTO_MAY_ACCEPT, COPROTO_O_16, 0}, NULL);
    about.muted = true;
    decode_member(about, field, check, item);
}

static void decode_fields(const subject *about, const coproto_descriptor *descriptor,
                          const found_members *found) {
    COPROTO_FOR_EACH_FIELD(field, descriptor) {
        const coproto_check *check = about->by_relay_rules ? field->from_relay : field->from_client;
        const cJSON *item = found->items[field->member];
        if (field->is_declared) {
            judge_opaque(about, item);
        } else if (found->repeated[field->member]) {
            decode_repeated(*about, field, check, item);
        } else if (item == NULL ? coproto_check_is_required(check)
                                : !take_ordinary_number(about->record, field->member, check, item)) {
            decode_member(*about, field, check, item);
        }
    }
}

static void decode_entry(const subject *about, const coproto_descriptor *descriptor, const cJSON *item) {
    found_members found = {0};
    subject entry = *about;
    if (item->type == cJSON_Object) {
        collect(about, descriptor, item, &found);
    } else {
        coproto_pass_ruling(about, (coproto_ruling)MUST_REJECT(NPC_3), NULL, "not an object", 0);
        entry.muted = true;
    }
    decode_fields(&entry, descriptor, &found);
}

/* A relay may drop a bad entry or the whole snapshot. */
static coproto_ruling effect_on_snapshot(const coproto_record *entry) {
    return entry->fate >= COPROTO_MAY_ACCEPT ? (coproto_ruling){COPROTO_MAY_ACCEPT, COPROTO_O_13, 0}
                                             : (coproto_ruling){entry->fate, entry->fate_rule, 0};
}

static bool decode_entries(const subject *about, const coproto_descriptor *entries, const cJSON *list) {
    coproto_packet *packet = about->packet;
    size_t count = (size_t)fmin(packet->members.value[COPROTO_NPCS], COPROTO_MAX_DECODED_NPCS);
    packet->npcs = calloc(count, sizeof *packet->npcs);
    if (packet->npcs == NULL) {
        return false;
    }
    subject entry = *about;
    for (const cJSON *item = cJSON_GetArrayItem(list, 0); packet->npc_count < count; item = item->next) {
        entry.record = &packet->npcs[packet->npc_count++];
        decode_entry(&entry, entries, item);
        coproto_pass_ruling(about, effect_on_snapshot(entry.record), NULL, NULL, 0);
    }
    return true;
}

bool coproto_decode_members(const subject *about, const coproto_descriptor *descriptor, const cJSON *object) {
    found_members found = {0};
    collect(about, descriptor, object, &found);
    decode_fields(about, descriptor, &found);
    if (about->record->value[COPROTO_NPCS] == 0) {
        return true;
    }
    subject snapshot = *about;
    snapshot.muted |= found.repeated[COPROTO_NPCS];
    return decode_entries(&snapshot, descriptor->entries, found.items[COPROTO_NPCS]);
}
