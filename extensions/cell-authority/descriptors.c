/* cell-authority: `npcAuthority`, and snapshots that name their area and epoch. */
#include "wire/amendments.h"
#include "wire/notation.h"

/* clang-format off */
static const coproto_zone CELLS[]          = {{0, 0, MUST_REJECT(AUT_4), "zero"}, {ELSE, MUST_ACCEPT, NULL}};
static const coproto_zone RELAYED_CELLS[]  = {{0, 0, MUST_REJECT(FRM_7), "zero"}, {ELSE, MUST_ACCEPT, NULL}};
static const coproto_zone WORLDSPACES[]    = {{0, 0, UNDECIDED, NULL}, {ELSE, MUST_ACCEPT, NULL}};
static const coproto_zone EPOCHS[]         = ID_ZONES(MUST_REJECT(AUT_4));
static const coproto_zone RELAYED_EPOCHS[] = ID_ZONES(MUST_REJECT(AUT_2));
static const coproto_zone OWNERS[] = {
    {0, UINT32_MAX, MUST_ACCEPT,        NULL},
    {ELSE,          MUST_REJECT(AUT_1), "outside 0 to 4,294,967,295"}};

CHECK(EPOCH,         INTEGER, EPOCHS,         REQUIRED(MUST_REJECT(AUT_4)), FLOAT_COUNTS);
CHECK(RELAYED_EPOCH, INTEGER, RELAYED_EPOCHS, RELAY_MUST);
CHECK(OWNER,         INTEGER, OWNERS,         RELAY_MUST);
CHECK(CELL, FORM_ID, CELLS,
      REQUIRED(MUST_REJECT(AUT_4)), ON(EMPTY, MUST_REJECT(AUT_4)), NO_VALUE(MUST_REJECT(AUT_4)),
      ON(SHORT, UNDECIDED), ON(LOOSE, UNDECIDED_FLAW));
CHECK(WORLDSPACE, FORM_ID, WORLDSPACES, OPTIONAL(UNDECIDED_FLAW), NO_FORM_ID(UNDECIDED_FLAW), ON(SHORT, UNDECIDED));
CHECK(RELAYED_CELL, FORM_ID, RELAYED_CELLS,
      RELAY_MUST, ON(EMPTY, MUST_REJECT(FRM_7)), NO_VALUE(MUST_REJECT(FRM_7)), ON(LOOSE, SHOULD_REJECT(TRN_8)));
CHECK(RELAYED_WORLDSPACE, FORM_ID, NULL, OPTIONAL(UNDECIDED_FLAW), NO_FORM_ID(UNDECIDED_FLAW));

static const coproto_field SNAPSHOT_FIELDS[] = {
    NEW_FIELD("authorityEpoch",        &EPOCH,      &RELAYED_EPOCH,      .follows_state = true),
    NEW_FIELD("authorityCellId",       &CELL,       &RELAYED_CELL,       .follows_state = true),
    NEW_FIELD("authorityWorldspaceId", &WORLDSPACE, &RELAYED_WORLDSPACE, .follows_state = true)};

static const coproto_field NOTICE_FIELDS[] = {
    NEW_FIELD("authorityPlayerId",     NULL, &OWNER),
    NEW_FIELD("authorityEpoch",        NULL, &RELAYED_EPOCH),
    NEW_FIELD("authorityCellId",       NULL, &RELAYED_CELL),
    NEW_FIELD("authorityWorldspaceId", NULL, &RELAYED_WORLDSPACE)};
/* clang-format on */

/* An entry outside the area is a bad one, so a relay drops it or the whole snapshot (O-13). */
static coproto_appraisal appraise_snapshot(coproto_packet *snapshot, bool by_relay_rules) {
    const coproto_record *named = &snapshot->members;
    coproto_member cell = coproto_member_of(COPROTO_NPC_STATE, "authorityCellId");
    coproto_member worldspace = coproto_member_of(COPROTO_NPC_STATE, "authorityWorldspaceId");
    bool is_named =
        coproto_record_has(named, cell) && !coproto_record_is(named, worldspace, COPROTO_IS_FLAWED);
    coproto_appraisal found = {0};
    for (size_t i = 0; is_named && i < snapshot->npc_count; i++) {
        coproto_record *entry = &snapshot->npcs[i];
        bool is_outside = entry->value[COPROTO_CELL_ID] != named->value[cell] ||
                          (entry->value[COPROTO_WORLDSPACE_ID] != named->value[worldspace] &&
                           !coproto_record_is(entry, COPROTO_WORLDSPACE_ID, COPROTO_IS_FLAWED));
        bool may_be_outside =
            entry->value[COPROTO_WORLDSPACE_ID] == 0 && coproto_record_has(entry, COPROTO_WORLDSPACE_ID);
        if (entry->fate != COPROTO_MUST_REJECT && is_outside) {
            entry->fate = COPROTO_MUST_REJECT;
            entry->fate_rule = COPROTO_AUT_5;
            found = (coproto_appraisal){OPEN_FLAW(AUT_5), "npcs", "an entry is outside the named area"};
        } else if (entry->fate < COPROTO_MAY_ACCEPT && may_be_outside && !by_relay_rules) {
            entry->fate = found.ruling.fate = COPROTO_MAY_ACCEPT;
        }
    }
    return found;
}

static void describe(void) {
    coproto_descriptor *snapshot = coproto_amend(COPROTO_NPC_STATE);
    ADD_FIELDS(snapshot, SNAPSHOT_FIELDS);
    snapshot->sender = COPROTO_SENT_BY_ANY_CLIENT;
    snapshot->rules = (coproto_type_rules){
        .routing = COPROTO_AUT_5, .content = COPROTO_AUT_5, .acceptance = {COPROTO_AUT_4}};
    snapshot->appraise = appraise_snapshot;
    snapshot->may_skip_unscoped = true;
    snapshot->cache_keys[snapshot->cache_key_count++] =
        coproto_field_find(snapshot, "authorityCellId")->member;
    snapshot->cache_keys[snapshot->cache_key_count++] =
        coproto_field_find(snapshot, "authorityWorldspaceId")->member;

    coproto_descriptor *notice = coproto_add_type(
        (coproto_descriptor){.name = "npcAuthority",
                             .sender = COPROTO_SENT_BY_RELAY,
                             .rules = {.routing = COPROTO_AUT_2, .wrong_sender = COPROTO_SES_7}});
    ADD_FIELDS(notice, NOTICE_FIELDS);
    coproto_add_fields(notice, coproto_field_find(snapshot, "serverTime"), 1);
}

const coproto_extension coproto_cell_authority = {
    .name = "cell-authority",
    .topic = "AUT-",
    .summary = "An *area* is one exact pair of `cellId` and `worldspaceId`, and a client is in that of its "
               "scope. The "
               "relay names an area's owner and epoch in `npcAuthority`, and only that owner sends "
               "`npcState`. These "
               "rules replace NPC-1, NPC-2, NPC-5, and what CLN-1 says of `npcState`.\n\n"
               "A relay may repeat a current `npcAuthority`, send it before or after `disconnect` and "
               "`worldStateHost`, "
               "and keep snapshots from a client with no scope. Once it remembers thousands of areas, it may "
               "forget the "
               "epoch of an empty one.",
    .sign_type = "npcAuthority",
    .replaces = {{COPROTO_NPC_1, COPROTO_AUT_5},
                 {COPROTO_NPC_2, COPROTO_AUT_5},
                 {COPROTO_NPC_5, COPROTO_AUT_5}},
    .describe = describe};
