"""What the rules say about one line of a client. Written from the rules alone, not from the C code."""

import json
import math
import re
import struct
from dataclasses import dataclass, field

RELAY_TYPES = ("welcome", "sessionReady", "worldStateHost", "disconnect", "sessionEnded")
LINE_LIMIT = 65536
MAX_ID = 0xFFFFFFFF
ABSENT = object()


@dataclass
class Verdict:
    # Rules that reject the line.
    must: set = field(default_factory=set)
    should: set = field(default_factory=set)
    # Rules of which one rejects the line, where the rules don't settle which, or at what level.
    either: set = field(default_factory=set)
    # The rules leave some part of the line open.
    undecided: bool = False

    @property
    def kind(self):
        return next((k for k in ("must", "either", "should", "undecided") if getattr(self, k)), "valid")


class Reading:
    """Python's reading of a text, with note taken of bare constants and of the syntax that O-16 names."""

    def __init__(self, text, strict=True):
        self.constant = self.open = False
        self.value = json.loads(text, strict=strict, object_pairs_hook=self.members, parse_int=self.number,
                                parse_float=self.number, parse_constant=self.bare)
        self.walk(self.value, 1)

    def members(self, pairs):
        self.open |= len(dict(pairs)) < len(pairs)
        return dict(pairs)

    def number(self, text):
        self.open |= len(text) > 63
        return float(text)

    def bare(self, text):
        self.constant = True
        return float(text)

    def walk(self, value, level):
        if isinstance(value, str):
            self.open |= bool(re.search("[\0\ud800-\udfff]", value))
        elif isinstance(value, (list, dict)):
            self.open |= level > 32
            for child in [*value, *value.values()] if isinstance(value, dict) else value:
                self.walk(child, level + 1)


def judge(line):
    """The verdict on a line, given without its LF."""
    if len(line) >= LINE_LIMIT:
        return Verdict(must={"FRM-4"}) if len(line) > LINE_LIMIT else Verdict(undecided=True)
    if not line.strip(b" \t\r") or line.startswith(b"\xef\xbb\xbf"):
        return Verdict(undecided=line not in (b"", b"\r"))
    try:
        reading = Reading(line.decode())
    except ValueError:
        return judge_syntax(line)
    except RecursionError:
        return Verdict(undecided=True)
    packet = reading.value
    if reading.open:
        # Accepted or not, what is no object is no packet.
        return Verdict(must=set() if isinstance(packet, dict) else {"FRM-5"}, undecided=True)
    verdict = Verdict(must={"FRM-6"} if reading.constant else set())
    if not isinstance(packet, dict) or not isinstance(packet.get("type"), str):
        verdict.must.add("FRM-5")
    elif packet["type"] in RELAY_TYPES:
        verdict.must.add("SES-7")
    elif packet["type"] in CLIENT_TYPES:
        CLIENT_TYPES[packet["type"]](verdict, packet)
    else:
        verdict.should.add("FRM-13")
    verdict.undecided |= overflows(packet)
    return verdict


def judge_syntax(line):
    text = line.decode(errors="replace")
    try:
        Reading(text, strict=False)
    except json.JSONDecodeError as error:
        cut_off = error.pos == len(text) or error.msg.startswith("Unterminated string")
        followed = error.msg == "Extra data" and text[error.pos] not in "/#" and text[error.pos] >= " "
        if cut_off or followed:
            return Verdict(must={"FRM-5"}, either={"FRM-6", "FRM-10"}, undecided=True)
        # FRM-10 gives examples of near-JSON, but no boundary.
        constant = {"FRM-6"} if re.search("NaN|Infinity", text) else set()
        return Verdict(either={"FRM-5", "FRM-10"} | constant, undecided=True)
    # Only invalid UTF-8 or a raw control character stands between this line and JSON.
    verdict = judge(re.sub("[\0-\x08\x0b\x0c\x0e-\x1f]", "?", text).translate({9: 32, 13: 32}).encode())
    if verdict.kind != "valid":
        # With a second fault, either may be the one that is named.
        return Verdict(either={"FRM-10", "FRM-5"} | verdict.must | verdict.should | verdict.either,
                       undecided=True)
    verdict.should.add("FRM-10")
    return verdict


def overflows(value):
    if isinstance(value, (list, dict)):
        return any(map(overflows, value.values() if isinstance(value, dict) else value))
    return isinstance(value, float) and math.isinf(value)


def is_finite(value):
    return isinstance(value, float) and math.isfinite(value)


def bound(verdict, magnitude, highest, rule):
    """The rules don't say at which precision a bound holds, so what rounds to it in 32 bits is open."""
    if magnitude > highest:
        if magnitude < 2 * highest and struct.pack("f", magnitude) == struct.pack("f", highest):
            verdict.undecided = True
        else:
            verdict.should.add(rule)


def is_form_id(value):
    return isinstance(value, str) and bool(re.fullmatch("[0-9a-fA-F]{1,8}", value))


def is_id(value):
    return is_finite(value) and value.is_integer() and 1 <= value <= MAX_ID


def loose_form_id(value):
    """The value of a FormID in the spellings that TRN-8 names, or None."""
    if isinstance(value, float):
        return value
    try:
        return int(value, 16)
    except (TypeError, ValueError):
        return None


def optional(verdict, holder, name, is_good):
    """A member for whose bad values no rule, or only an open choice, says what happens."""
    verdict.undecided |= name in holder and not is_good(holder[name])


def scope_form_id(verdict, value, rule, lowest):
    number = loose_form_id(value)
    if number is None:
        if isinstance(value, str) and is_form_id(re.sub("0[xX]|[+ _]", "", value)):
            verdict.either |= {rule, "TRN-8"}
        else:
            verdict.must.add(rule)
    elif not lowest <= number <= MAX_ID:
        verdict.must.add(rule)
    elif number % 1 or str(value).startswith("-"):
        verdict.either |= {rule, "TRN-8"}
    elif not is_form_id(value):
        verdict.should.add("TRN-8")


def place(verdict, holder):
    for name in ("x", "y", "z", "angleZ"):
        value = holder.get(name)
        if not is_finite(value) or abs(value) >= 1e30:
            verdict.must.add("TRN-3")
        else:
            bound(verdict, abs(value), 1e7, "TRN-7")
    scope_form_id(verdict, holder.get("cellId"), "TRN-4", lowest=1)


def hello(verdict, packet):
    if packet.get("protocolVersion") != 2:
        verdict.should.add("SES-8")


def transform(verdict, packet):
    place(verdict, packet)
    worldspace = packet.get("worldspaceId", "")
    if isinstance(worldspace, float):
        if 0 <= worldspace <= MAX_ID:
            verdict.should.add("TRN-8")
        else:
            verdict.either |= {"TRN-5", "TRN-8"}
    elif not isinstance(worldspace, str):
        verdict.undecided = True
    elif worldspace:
        scope_form_id(verdict, worldspace, "TRN-5", lowest=0)
    # By TRN-9, a transform with a bad animation value is still forwarded.
    for name in ("animationDirection", "aimPitch", "turnDelta"):
        optional(verdict, packet, name, lambda value: value is not None)
    optional(verdict, packet, "clientTime", is_finite)


def npc_entry(verdict, entry):
    own = Verdict()
    place(own, entry)
    if own.must:
        verdict.must.add("NPC-3")
    elif own.should or own.either:
        # NPC-3 is a MUST, but here it leans on a SHOULD.
        verdict.either |= {"NPC-3"} | own.should | own.either
    verdict.undecided |= own.undecided
    source = Verdict()
    scope_form_id(source, entry.get("sourceFormId"), "NPC-4", lowest=1)
    verdict.should |= source.must | source.either
    optional(verdict, entry, "sourceFormId", is_form_id)
    optional(verdict, entry, "worldspaceId", lambda value: value == "" or is_form_id(value))
    optional(verdict, entry, "baseFormId", is_form_id)
    optional(verdict, entry, "npcId", is_id)
    optional(verdict, entry, "isDead", lambda value: isinstance(value, bool))


def npc_state(verdict, packet):
    optional(verdict, packet, "clientTime", is_finite)
    entries = packet.get("npcs")
    if not isinstance(entries, list):
        verdict.must.add("NPC-3")
        return
    if len(entries) > 64:
        verdict.should.add("NPC-4")
    for entry in entries:
        npc_entry(verdict, entry if isinstance(entry, dict) else {})


def world_state(verdict, packet):
    hour, days = packet.get("gameHour"), packet.get("gameDaysPassed")
    if not (is_finite(hour) and 0 <= hour <= 24 and is_finite(days)):
        verdict.must.add("WLD-3")
    if is_finite(days):
        bound(verdict, days, 1e7, "WLD-9")
        if days < 0:
            verdict.should.add("WLD-9")
    optional(verdict, packet, "weatherFormId", lambda value: value == "" or is_form_id(value) and value[7:])
    optional(verdict, packet, "timeSync", lambda value: isinstance(value, bool))
    optional(verdict, packet, "clientTime", is_finite)


def combat_hit(verdict, packet):
    for name, highest in (("targetPlayerId", MAX_ID), ("sequence", MAX_ID), ("damage", 10000)):
        value = packet.get(name)
        if not is_finite(value) or value < 0 or name != "damage" and not value.is_integer():
            verdict.must.add("CMB-2")
        elif not 0 < value <= highest:
            if name == "targetPlayerId":
                verdict.must.add("CMB-6")  # Nobody has such an id.
            else:
                verdict.should.add("CMB-8")
    weapon = packet.get("weaponFormId", ABSENT)
    if weapon is None or weapon == "":  # O-16 and O-14
        verdict.undecided = True
    elif weapon is not ABSENT and not is_form_id(weapon):
        verdict.should.add("CMB-8")


CLIENT_TYPES = {
    "hello": hello,
    "keepAlive": lambda verdict, packet: None,
    "transform": transform,
    "npcState": npc_state,
    "worldState": world_state,
    "combatHit": combat_hit,
}
