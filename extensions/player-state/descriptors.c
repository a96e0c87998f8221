/* player-state: `playerState`. */
#include "descriptors_members.h"
#include "wire/amendments.h"
#include "wire/notation.h"

/* clang-format off */
#define DROPPED {COPROTO_SHOULD_ACCEPT, COPROTO_PST_5, COPROTO_REPORTED | COPROTO_FLAWED}

static TREE_CHECK(ACTIONS,            coproto_action_events,  OPTIONAL(SHOULD_REJECT(PST_5)), ON(LOOSE, UNDECIDED));
static TREE_CHECK(ITEMS,              coproto_equipped_items, OPTIONAL(SHOULD_REJECT(PST_5)), ON(LOOSE, UNDECIDED));
static TREE_CHECK(NAME,               coproto_character_name, OPTIONAL(SHOULD_REJECT(PST_5)));
static TREE_CHECK(APPEARANCE,         coproto_appearance,     OPTIONAL(DROPPED));
static TREE_CHECK(RELAYED_APPEARANCE, coproto_appearance,     OPTIONAL(SHOULD_REJECT(PST_5)));

static const coproto_field STATE_FIELDS[] = {
    NEW_FIELD("actionEvents",   &ACTIONS,    &ACTIONS,            KEPT(IF_SENT), BY(PST_3)),
    NEW_FIELD("equippedItems",  &ITEMS,      &ITEMS,              KEPT(IF_SENT)),
    NEW_FIELD("appearance",     &APPEARANCE, &RELAYED_APPEARANCE, NOT_KEPT),
    NEW_FIELD("characterName",  &NAME,       &NAME,               NOT_KEPT)};
/* clang-format on */

/* No rule says what becomes of a packet with none of the four members. On further ones, PST-5 and FRM-8 may
 * be read either way. */
static coproto_appraisal appraise_state(coproto_packet *packet, bool by_relay_rules) {
    bool has_any = false;
    for (size_t i = 0; i < sizeof STATE_FIELDS / sizeof *STATE_FIELDS; i++) {
        has_any |=
            coproto_record_has(&packet->members, coproto_member_of(packet->type, STATE_FIELDS[i].name));
    }
    bool is_open = !by_relay_rules && (!has_any || (packet->traits & COPROTO_TRAIT_UNKNOWN_MEMBER) != 0);
    return (coproto_appraisal){.ruling.fate = is_open ? COPROTO_MAY_ACCEPT : COPROTO_MUST_ACCEPT};
}

static void describe(void) {
    const coproto_descriptor *forwarded = coproto_describe(COPROTO_COMBAT_HIT);
    coproto_descriptor *state =
        coproto_add_type((coproto_descriptor){.name = "playerState",
                                              .audience = COPROTO_TO_MEMBER_BY_MEMBER,
                                              .rules = {.routing = COPROTO_PST_1, .content = COPROTO_PST_1},
                                              .appraise = appraise_state});
    coproto_add_fields(state, coproto_field_find(forwarded, "playerId"), 1);
    ADD_FIELDS(state, STATE_FIELDS);
    coproto_add_fields(state, coproto_field_find(forwarded, "serverTime"), 1);
}

const coproto_extension coproto_player_state = {
    .name = "player-state",
    .topic = "PST-",
    .summary =
        "A client reports its attacks, equipment, looks and name in `playerState`, with at least one of "
        "these "
        "members.\n\n"
        "| Member | Holds |\n|---|---|\n"
        "| `actionEvents` | Up to 16 objects with a `sequence` from 1, a `type` and an `eventName`. That is "
        "`meleeattackStart` for types 1 (melee) and 2 (unarmed), and `fireSingle` for 3 (ranged). |\n"
        "| `equippedItems` | Up to 32 objects with a `slot` of 1 to 64 bytes that no other has, and a "
        "`formId` "
        "that is a FormID, zero or `\"\"`. |\n"
        "| `appearance` | An object. |\n"
        "| `characterName` | A string of up to 128 bytes. |\n\n"
        "A relay may leave out a value that has not changed, or that is replaced within 0.5 s. It may split "
        "or "
        "merge packets, hide or replace `characterName`, and drop members of `appearance`.",
    .sign_type = "playerState",
    .describe = describe};
