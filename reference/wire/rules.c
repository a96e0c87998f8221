#include "coproto/rules.h"

#include <ctype.h>

static const struct {
    const char *id;
    coproto_level level;
    const char *text;
} RULES[COPROTO_RULE_COUNT] = {
    [COPROTO_FRM_1] = {"FRM-1", COPROTO_MUST,
                       "A packet is one JSON object followed by LF. How TCP cuts the stream changes nothing: "
                       "a byte at a time, a cut inside a UTF-8 character, many packets in one write, packets "
                       "sent before `welcome` was read."},
    [COPROTO_FRM_2] =
        {"FRM-2", COPROTO_MUST,
         "Every JSON spelling of a packet is the same packet: member order, spaces and tabs, `\\u` escapes "
         "in names and values, and exponents or whole numbers where a float is expected."},
    [COPROTO_FRM_3] = {"FRM-3", COPROTO_MUST,
                       "A line of up to 65,535 bytes before its LF is accepted. (Pad with spaces, so that "
                       "FRM-14 stays out of it.)"},
    [COPROTO_FRM_4] = {"FRM-4", COPROTO_MUST,
                       "A line of more than 65,536 bytes before its LF is rejected whole: neither its head "
                       "nor its tail is taken for a packet. The limit counts bytes, not characters."},
    [COPROTO_FRM_5] = {"FRM-5", COPROTO_MUST,
                       "A line that is no JSON object with a string `type` is rejected: cut-off JSON, text "
                       "after the object, an array, a bare value."},
    [COPROTO_FRM_6] = {"FRM-6", COPROTO_MUST,
                       "A bare `NaN`, `Infinity` or `-Infinity`, in any member, rejects the whole packet."},
    [COPROTO_FRM_7] =
        {"FRM-7", COPROTO_MUST,
         "Every line that a relay sends is a strict RFC 8259 object in valid UTF-8, with a string `type` and "
         "no repeated member name. A packet of a known type has its required members, each of the right kind "
         "and finite. A last line that a close cut short is not judged."},
    [COPROTO_FRM_8] = {"FRM-8", COPROTO_MUST,
                       "Members that these rules don't name are no reason to reject a packet. Names are "
                       "case-sensitive: `CellId` is such a member, and no `cellId`."},
    [COPROTO_FRM_9] =
        {"FRM-9", COPROTO_MUST,
         "Whatever one client sends, the relay stays up and keeps serving the others: binary junk, 30,000 "
         "nested brackets, a 5,000-digit number, a line without end, a reset in mid-line."},
    [COPROTO_FRM_10] = {"FRM-10", COPROTO_SHOULD,
                        "Near-JSON is rejected: invalid UTF-8, raw control characters in a string, `01`, "
                        "`1.`, trailing commas, comments."},
    [COPROTO_FRM_11] = {"FRM-11", COPROTO_SHOULD,
                        "CRLF line ends are accepted, and empty lines are ignored."},
    [COPROTO_FRM_12] = {"FRM-12", COPROTO_SHOULD,
                        "A last fragment with no LF is dropped when the connection ends."},
    [COPROTO_FRM_13] = {"FRM-13", COPROTO_SHOULD,
                        "A packet of unknown type is not forwarded, and the session goes on."},
    [COPROTO_FRM_14] = {"FRM-14", COPROTO_MUST,
                        "No line that a relay sends is longer than 65,536 bytes before its LF. A packet that "
                        "would grow past that when forwarded loses its unknown members or is dropped."},
    [COPROTO_FRM_15] = {"FRM-15", COPROTO_SHOULD, "A client that stops reading does not delay the others."},
    [COPROTO_SES_1] =
        {"SES-1", COPROTO_MUST,
         "A new connection is pending and gets `welcome`, unasked, as its first packet, with a `playerId` "
         "that no other open connection has. That holds on a full relay too. Excused are attempts past an "
         "address's 8 in 10 s, and those made while 16 connections are pending."},
    [COPROTO_SES_2] = {"SES-2", COPROTO_MUST,
                       "While a slot is free, `hello` with `protocolVersion` 2 activates a pending "
                       "connection and is answered by `sessionReady`, whose `playerId`, if any, is that of "
                       "`welcome`. A connection that has sent nothing gets no `sessionReady`."},
    [COPROTO_SES_3] =
        {"SES-3", COPROTO_MUST,
         "While a slot is free, a valid `transform` activates a pending connection without `hello` (a legacy "
         "client). The documents call this temporary, so a profile can switch the rule off."},
    [COPROTO_SES_4] = {"SES-4", COPROTO_MUST, "An invalid gameplay packet activates nothing."},
    [COPROTO_SES_5] = {"SES-5", COPROTO_MUST, "Pending connections take no player slot."},
    [COPROTO_SES_6] = {"SES-6", COPROTO_MUST,
                       "No more clients are active than the relay's capacity, by `hello` or the legacy way, "
                       "and a client that leaves frees its slot."},
    [COPROTO_SES_7] = {"SES-7", COPROTO_MUST,
                       "A type that only relays send is rejected when a client sends it. (A client's "
                       "`disconnect` may end its own session.)"},
    [COPROTO_SES_8] = {"SES-8", COPROTO_SHOULD,
                       "`hello` with a missing, mistyped or other version activates nothing. Nor does "
                       "`keepAlive` or an unknown type."},
    [COPROTO_SES_9] = {"SES-9", COPROTO_SHOULD,
                       "The transform that activates a legacy client is itself forwarded."},
    [COPROTO_SES_10] = {"SES-10", COPROTO_SHOULD, "A pending connection is sent no gameplay packets."},
    [COPROTO_SES_11] = {"SES-11", COPROTO_SHOULD,
                        "When an active client leaves, the other active clients get `disconnect` with its "
                        "id. Nobody is told when a pending connection leaves."},
    [COPROTO_SES_12] =
        {"SES-12", COPROTO_SHOULD,
         "A `hello` from an active client changes nothing: id, scope, host and combat sequence stay."},
    [COPROTO_SES_13] = {"SES-13", COPROTO_MUST,
                        "A relay closes a client only where a rule allows it. A well-formed packet that is "
                        "rejected for reasons of state (not the host, target gone or out of range, old "
                        "sequence) is no such case, because honest clients run into these."},
    [COPROTO_LIM_1] = {"LIM-1", COPROTO_MUST,
                       "A connection that is still pending 10 s after it was opened is closed, not earlier. "
                       "Trickled bytes and rejected packets don't extend that time."},
    [COPROTO_LIM_2] =
        {"LIM-2", COPROTO_MUST,
         "An active client that sends nothing for 60 s is closed, not earlier, however much it receives."},
    [COPROTO_LIM_3] = {"LIM-3", COPROTO_MUST, "Each accepted gameplay packet restarts the 60 s."},
    [COPROTO_LIM_4] = {"LIM-4", COPROTO_MUST,
                       "A client that sends at most 120 packets in any one second has none dropped for its "
                       "rate. (Test with a reliable type, at 100, to leave room for jitter.)"},
    [COPROTO_LIM_5] =
        {"LIM-5", COPROTO_MUST,
         "At most 120 × (⌈t⌉ + 1) packets of one client are forwarded, all types counted together and "
         "catch-up aside, where t is the seconds from sending the first of them to receiving the last."},
    [COPROTO_LIM_6] =
        {"LIM-6", COPROTO_MUST,
         "The rate is per client: a flood costs other clients nothing, even at the same address."},
    [COPROTO_LIM_7] = {"LIM-7", COPROTO_MUST,
                       "A sustained flood escalates, however it is metered: within 30 s at three times the "
                       "rate, the client is closed or nothing of it gets through for 2 s. (Upstream closes "
                       "in the third bad second.)"},
    [COPROTO_LIM_8] = {"LIM-8", COPROTO_MUST,
                       "One burst of 200 packets does not end the session, and two quiet seconds later the "
                       "client is served again."},
    [COPROTO_LIM_9] = {"LIM-9", COPROTO_MUST,
                       "8 connections from one address within 10 s are all welcomed, whatever other "
                       "addresses do. After 10 s without an attempt, the address has its 8 again."},
    [COPROTO_LIM_10] =
        {"LIM-10", COPROTO_MUST,
         "Of nine attempts from one address within one second, each made after the last was answered, the "
         "ninth is closed without `welcome`, whether or not the earlier ones are still open. (The edge of a "
         "fixed window can let one series through; a finding needs two.)"},
    [COPROTO_LIM_11] = {"LIM-11", COPROTO_SHOULD, "`keepAlive` restarts the 60 s, and is not forwarded."},
    [COPROTO_TRN_1] = {"TRN-1", COPROTO_MUST,
                       "An accepted transform goes to every relevant active peer, at most once, in the order "
                       "sent, and never back to its sender. It may be left out only when a later one of that "
                       "sender has replaced it. Position, angle and FormIDs are unchanged."},
    [COPROTO_TRN_2] = {"TRN-2", COPROTO_MUST,
                       "Every forwarded packet, of any type, carries the sender's true `playerId`, whatever "
                       "the sender put there."},
    [COPROTO_TRN_3] = {"TRN-3", COPROTO_MUST,
                       "A transform is rejected if `x`, `y`, `z` or `angleZ` is missing, is no number, or "
                       "has a magnitude of 1e30 or more (`1e999` too). Coordinates within ±250,000 and "
                       "angles from 0 to 6.28 are accepted."},
    [COPROTO_TRN_4] =
        {"TRN-4", COPROTO_MUST,
         "A transform is rejected if `cellId` is missing, `null`, empty, zero in any spelling, negative, "
         "over 32 bits or no hex number at all. 8 digits are accepted in either case, up to `FFFFFFFF`."},
    [COPROTO_TRN_5] = {"TRN-5", COPROTO_MUST,
                       "`worldspaceId` may be absent or `\"\"`, both meaning none. A string that is "
                       "negative, over 32 bits or no hex number at all rejects the transform."},
    [COPROTO_TRN_6] =
        {"TRN-6", COPROTO_MUST,
         "`animationDirection`, `aimPitch` and `turnDelta` are optional. Values from 0 to 1 are forwarded "
         "unchanged. A value that is no finite number is never forwarded as it came."},
    [COPROTO_TRN_7] = {"TRN-7", COPROTO_SHOULD,
                       "The bound of `x`, `y`, `z` and `angleZ` is ±10,000,000, inclusive."},
    [COPROTO_TRN_8] = {"TRN-8", COPROTO_SHOULD,
                       "In a transform, FormIDs of fewer than 8 digits are accepted. Those of more than 8, "
                       "those given as JSON numbers, and those with `0x`, `+`, spaces, underscores or other "
                       "scripts' digits are rejected. All are forwarded as 8 upper-case digits."},
    [COPROTO_TRN_9] =
        {"TRN-9", COPROTO_SHOULD,
         "Animation values are kept within ±360 (`animationDirection`), ±180 (`aimPitch`) and ±10,000 "
         "(`turnDelta`). A bad one is dropped or brought into range, and the transform is still forwarded."},
    [COPROTO_TRN_10] = {"TRN-10", COPROTO_SHOULD,
                        "On TCP, no transform or snapshot is left out in favour of a later one."},
    [COPROTO_INT_1] =
        {"INT-1", COPROTO_MUST,
         "Peers whose `cellId` values are equal are relevant, at any distance and in any worldspace."},
    [COPROTO_INT_2] = {"INT-2", COPROTO_MUST,
                       "Peers with the same non-empty `worldspaceId` are relevant up to a straight-line XY "
                       "distance of 8192, inclusive. `z` plays no part."},
    [COPROTO_INT_3] = {"INT-3", COPROTO_MUST,
                       "No other peer with a scope gets the transform: farther away, in another worldspace, "
                       "or in another cell while either has no worldspace."},
    [COPROTO_INT_4] = {"INT-4", COPROTO_MUST,
                       "An active client with no scope yet is relevant to everyone. (Today's upstream hides "
                       "peers from it; the documents win.)"},
    [COPROTO_INT_5] = {"INT-5", COPROTO_MUST,
                       "Relevance is judged on the transform being forwarded and the recipient's scope. Each "
                       "accepted transform replaces the whole scope, and a rejected one moves nobody."},
    [COPROTO_HST_1] = {"HST-1", COPROTO_MUST,
                       "The first client to become active is host, and learns so from `sessionReady` or a "
                       "`worldStateHost` packet."},
    [COPROTO_HST_2] =
        {"HST-2", COPROTO_MUST,
         "A pending connection is never host and is never named as host, however early it connected."},
    [COPROTO_HST_3] = {"HST-3", COPROTO_MUST,
                       "The `worldStateHostPlayerId` of `welcome`, `sessionReady` and `worldStateHost` names "
                       "the current host."},
    [COPROTO_HST_4] = {"HST-4", COPROTO_MUST,
                       "When the host leaves, the active client with the numerically lowest id becomes host, "
                       "and every active client gets `worldStateHost`."},
    [COPROTO_HST_5] =
        {"HST-5", COPROTO_MUST,
         "Nothing else changes the host: not another client leaving, not a lower id becoming active."},
    [COPROTO_HST_6] = {"HST-6", COPROTO_MUST,
                       "When the last active client has left, the next one to become active is host."},
    [COPROTO_HST_7] = {"HST-7", COPROTO_MUST,
                       "A handover does not change the world: the relay sends no time or weather that a host "
                       "did not send."},
    [COPROTO_HST_8] = {"HST-8", COPROTO_SHOULD, "While there is a host, `welcome` names it."},
    [COPROTO_WLD_1] = {"WLD-1", COPROTO_MUST,
                       "The host's `worldState` goes to every other active client, wherever it is, once and "
                       "in order, and not back to the host. A promoted host's does too."},
    [COPROTO_WLD_2] = {"WLD-2", COPROTO_MUST, "`worldState` from anyone else is rejected."},
    [COPROTO_WLD_3] = {"WLD-3", COPROTO_MUST,
                       "It is rejected unless `gameHour` is a number from 0 to 24, inclusive, and "
                       "`gameDaysPassed` is a finite number. Days from 0 to 100,000 are accepted."},
    [COPROTO_WLD_4] =
        {"WLD-4", COPROTO_MUST,
         "`gameHour`, `gameDaysPassed`, `weatherFormId` and `timeSync` are forwarded unchanged. The last two "
         "are optional: an absent weather equals `\"\"`, and an absent `timeSync` equals `false`."},
    [COPROTO_WLD_5] = {"WLD-5", COPROTO_MUST,
                       "A forwarded `weatherFormId` is `\"\"` or exactly 8 hex digits, and a forwarded "
                       "`timeSync` is a boolean."},
    [COPROTO_WLD_6] =
        {"WLD-6", COPROTO_MUST,
         "A `serverTime`, in any packet, is the relay's own number, never one that a client supplied."},
    [COPROTO_WLD_7] = {"WLD-7", COPROTO_MUST,
                       "Clients that never send `worldState`, the host included, keep their session and "
                       "their transform sync."},
    [COPROTO_WLD_8] =
        {"WLD-8", COPROTO_SHOULD,
         "Forwarded packets carry `serverTime`, in Unix seconds, and `worldState` keeps its `clientTime`."},
    [COPROTO_WLD_9] = {"WLD-9", COPROTO_SHOULD, "`gameDaysPassed` below 0 or above 10,000,000 is rejected."},
    [COPROTO_NPC_1] = {"NPC-1", COPROTO_MUST,
                       "`npcState` is forwarded from the host alone, a promoted host too, in order, and not "
                       "back to it. A later snapshot may replace an earlier one."},
    [COPROTO_NPC_2] = {"NPC-2", COPROTO_MUST,
                       "An entry of a valid snapshot arrives, unchanged, when both it and the host are "
                       "relevant to the recipient (INT-1 to INT-4), and never when neither is."},
    [COPROTO_NPC_3] = {"NPC-3", COPROTO_MUST,
                       "An entry whose position, angle or `cellId` would reject a transform is never "
                       "forwarded, nor is an `npcs` that is no list."},
    [COPROTO_NPC_4] = {"NPC-4", COPROTO_SHOULD,
                       "A snapshot of up to 64 entries is accepted. No more than 64 are forwarded, and none "
                       "without a non-zero `sourceFormId`."},
    [COPROTO_NPC_5] =
        {"NPC-5", COPROTO_SHOULD,
         "Each entry is judged by its own cell, worldspace and position alone, wherever the host is."},
    [COPROTO_CMB_1] =
        {"CMB-1", COPROTO_MUST,
         "A valid `combatHit` goes to its target alone, once, unchanged. Damage from 1 to 100 is valid."},
    [COPROTO_CMB_2] = {"CMB-2", COPROTO_MUST,
                       "It is rejected if `targetPlayerId`, `sequence` or `damage` is missing, no number, "
                       "negative or not finite, or if one of the first two has a fraction."},
    [COPROTO_CMB_3] = {"CMB-3", COPROTO_MUST,
                       "It is rejected unless `sequence` is above that of the sender's last forwarded hit, "
                       "whoever that one hit."},
    [COPROTO_CMB_4] = {"CMB-4", COPROTO_MUST,
                       "Sequences may skip numbers and are each sender's own. A new connection starts "
                       "afresh, even with a reused id."},
    [COPROTO_CMB_5] = {"CMB-5", COPROTO_MUST, "A hit on oneself is rejected."},
    [COPROTO_CMB_6] = {"CMB-6", COPROTO_MUST,
                       "A hit on an id that has left, is unknown or is pending is rejected."},
    [COPROTO_CMB_7] =
        {"CMB-7", COPROTO_MUST,
         "A hit on a target that is not relevant to the sender is rejected. INT-1 to INT-4 decide."},
    [COPROTO_CMB_8] = {"CMB-8", COPROTO_SHOULD,
                       "`3.0` counts as the integer 3, in `protocolVersion` too. A `sequence` of 0 or over "
                       "32 bits, `damage` of 0 or over 10,000, and a `weaponFormId` that is no FormID are "
                       "rejected. A malformed hit uses up no sequence number."},
    [COPROTO_CLN_1] =
        {"CLN-1", COPROTO_MUST,
         "A client sends only well-formed packets, within the line and rate limits, and `worldState` and "
         "`npcState` only while it is host. It ignores types and members that it doesn't know."},
    [COPROTO_CLN_2] = {"CLN-2", COPROTO_MUST,
                       "A host sends `worldState` about once a second (nine gaps in ten are under 2 s), with "
                       "`timeSync` absent or false unless CLN-3 applies."},
    [COPROTO_CLN_3] =
        {"CLN-3", COPROTO_MUST,
         "A host sends at once, with `timeSync` true, on becoming host, when game time resumes after a "
         "freeze, and when the hour or day jumps past the threshold. Midnight is no jump."},
    [COPROTO_CLN_4] = {"CLN-4", COPROTO_MUST,
                       "A host sends at once when the weather changes, with the current time, and sets "
                       "`timeSync` only if CLN-3 applies too. Indoors it sends no weather."},
    [COPROTO_CLN_5] = {"CLN-5", COPROTO_MUST,
                       "A non-host stores the time of every `worldState`. It sets its calendar only on "
                       "`timeSync` while not frozen, or from the stored time as soon as a freeze ends."},
    [COPROTO_CLN_6] = {"CLN-6", COPROTO_MUST,
                       "A non-host applies weather only while in an exterior cell. Absent optional members "
                       "take their defaults."},
    [COPROTO_CLN_7] = {"CLN-7", COPROTO_MUST,
                       "A promoted host carries on from the time and weather that it had synced."},
    [COPROTO_O_1] = {"O-1", COPROTO_OPEN,
                     "A relay may, after a rejected packet: say nothing; send a notice of a type not listed "
                     "here; or close the sender (but see SES-13 and FRM-13)"},
    [COPROTO_O_2] = {"O-2", COPROTO_OPEN,
                     "A relay may, after an oversized line: close the sender, or skip to the next LF. A line "
                     "of exactly 65,536 bytes may be accepted or rejected."},
    [COPROTO_O_3] = {"O-3", COPROTO_OPEN,
                     "A relay may send `sessionEnded` before it closes a connection, with any `code`, or "
                     "not; close with FIN or reset"},
    [COPROTO_O_4] = {"O-4", COPROTO_OPEN,
                     "A relay may number players upward from 1, or in any order; never reuse an id, or reuse "
                     "it once its holder has left"},
    [COPROTO_O_5] = {"O-5", COPROTO_OPEN,
                     "A relay may, in `welcome`, while there is no host, leave `worldStateHostPlayerId` out, "
                     "or send `null` or 0"},
    [COPROTO_O_6] = {"O-6", COPROTO_OPEN,
                     "A relay may drop unknown members, or forward them; leave absent optional members out, "
                     "or fill in defaults"},
    [COPROTO_O_7] =
        {"O-7", COPROTO_OPEN,
         "A relay may send no catch-up; or, when a client becomes active or its scope changes, repeat to it "
         "the latest transform of relevant peers and the relevant part of the latest `npcState`, and on "
         "activation the latest `worldState`. Those two may come from a host that has left, under the id "
         "that it had. Catch-up is exempt from \"once\", and never older than what that client already got."},
    [COPROTO_O_8] = {"O-8", COPROTO_OPEN,
                     "A relay may send `worldStateHost` only when the host changes, or repeat it; send it to "
                     "active clients only, or to pending ones too; send it after or before `disconnect`"},
    [COPROTO_O_9] = {"O-9", COPROTO_OPEN,
                     "A relay may send no `sessionReady` to a legacy client or on a `hello` from an active "
                     "one, or send one"},
    [COPROTO_O_10] = {"O-10", COPROTO_OPEN,
                      "A relay may let a well-formed `worldState`, `npcState` or `combatHit` activate a "
                      "pending connection, or only a `transform`"},
    [COPROTO_O_11] =
        {"O-11", COPROTO_OPEN,
         "A relay may, when full, refuse an activation by closing the connection, or by leaving it pending"},
    [COPROTO_O_12] = {"O-12", COPROTO_OPEN,
                      "A relay may meter packets by fixed window, sliding window or token bucket, dropping "
                      "the excess or reading it later"},
    [COPROTO_O_13] = {"O-13", COPROTO_OPEN,
                      "A relay may, for a snapshot with no relevant entry, send an empty list or nothing; "
                      "for a bad entry, reject the snapshot or drop the entry"},
    [COPROTO_O_14] = {"O-14", COPROTO_OPEN,
                      "A relay may, for a bad `weatherFormId`, `timeSync` or `clientTime`, reject the packet "
                      "or drop the member; reject a short `weatherFormId` or pad it"},
    [COPROTO_O_15] = {"O-15", COPROTO_OPEN,
                      "A relay may forward or reject a hit whose sender has no scope; let a hit rejected for "
                      "its target leave its sequence number unused, or use it up; take a sequence jump of "
                      "2^31 or more as new or as old"},
    [COPROTO_O_16] = {"O-16", COPROTO_OPEN,
                      "A relay may reject or accept: repeated member names, a byte-order mark, a lone "
                      "surrogate or `\\u0000` escape, nesting deeper than 32 (the packet itself is level 1), "
                      "a number that overflows or is over 63 characters long in an unknown member, `null` "
                      "for an optional member (which then counts as absent)"},
    [COPROTO_O_17] = {"O-17", COPROTO_OPEN,
                      "A relay may treat a `worldspaceId` of zero as none, or as a worldspace"},
    [COPROTO_O_18] = {"O-18", COPROTO_OPEN,
                      "A relay may send no packets of other types, or send any, at any time after `welcome`"},
    [COPROTO_O_19] = {"O-19", COPROTO_OPEN,
                      "A relay may not count, or count, a rejected packet as activity for the 60 s"},
    [COPROTO_O_20] =
        {"O-20", COPROTO_OPEN,
         "A relay may take a legacy client's transform without a `worldspaceId` member as having no "
         "worldspace, or as too little scope, relevant to everyone. (So test INT-3 with `hello` clients.)"},
    [COPROTO_O_21] = {"O-21", COPROTO_OPEN,
                      "A relay may close a client that has stopped reading, once a backlog has built up, or "
                      "drop what it is owed, or go on buffering"},
    [COPROTO_O_22] =
        {"O-22", COPROTO_OPEN,
         "A relay may count, or not, `hello`, empty and rejected lines toward the packet rate, and refused "
         "attempts toward the connection limit; close, or not, after any excess greater than LIM-8's"},
};

const char *coproto_rule_id(coproto_rule rule) {
    return RULES[rule].id;
}

coproto_level coproto_rule_level(coproto_rule rule) {
    return RULES[rule].level;
}

const char *coproto_rule_text(coproto_rule rule) {
    return RULES[rule].text;
}

bool coproto_rule_binds_relay(coproto_rule rule) {
    return RULES[rule].level != COPROTO_OPEN && (rule < COPROTO_CLN_1 || rule > COPROTO_CLN_7);
}

coproto_rule coproto_rule_find(const char *id) {
    for (int rule = COPROTO_RULE_NONE + 1; rule < COPROTO_RULE_COUNT; rule++) {
        const char *known = RULES[rule].id;
        const char *given = id;
        while (*known != '\0' && toupper((unsigned char)*given) == *known) {
            known++;
            given++;
        }
        if (*known == '\0' && *given == '\0') {
            return (coproto_rule)rule;
        }
    }
    return COPROTO_RULE_NONE;
}

const char *coproto_level_name(coproto_level level) {
    static const char *const NAMES[] = {"OPEN", "SHOULD", "MUST"};
    return NAMES[level];
}
