/* checked-combat: `attackSequence`. */
#include "wire/amendments.h"
#include "wire/notation.h"

/* clang-format off */
static const coproto_zone ATTACKS[] = ID_ZONES(MUST_REJECT(HIT_1));
CHECK(ATTACK,         INTEGER, ATTACKS, REQUIRED(MUST_REJECT(HIT_1)), FLOAT_COUNTS);
CHECK(RELAYED_ATTACK, INTEGER, NULL,    OPTIONAL(UNDECIDED_FLAW));

static const coproto_field HIT_FIELDS[] = {
    NEW_FIELD("attackSequence", &ATTACK, &RELAYED_ATTACK, NOT_KEPT, .follows_state = true)};
/* clang-format on */

static void describe(void) {
    coproto_descriptor *hit = coproto_amend(COPROTO_COMBAT_HIT);
    ADD_FIELDS(hit, HIT_FIELDS);
    coproto_amend_field(hit, "damage")->may_lower_above = 75;
}

const coproto_extension coproto_checked_combat = {
    .name = "checked-combat",
    .topic = "HIT-",
    .summary =
        "It needs `player-state`. A hit names one of its sender's actions in `attackSequence`, from 1 to "
        "4,294,967,295, and must fit that action.\n\n"
        "| Action | `rightHand` slot | `weaponFormId` | Hits | Range, in three dimensions "
        "|\n|---|---|---|---|---|\n"
        "| 1, melee | A weapon | That weapon | 1 | 384 |\n"
        "| 2, unarmed | `\"\"` | Absent or zero | 1 | 256 |\n"
        "| 3, ranged | A weapon | That weapon | 16 | The interest radius |\n\n"
        "A relay may forward `attackSequence` or drop it, and may lower a `damage` above 75.",
    .needs = "player-state",
    .sign_type = "combatHit",
    .sign_member = "attackSequence",
    .describe = describe};
