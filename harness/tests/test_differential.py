"""Holds `relaycheck validate` to packet_rules.py, an independent statement of the rules."""

import json
from collections import Counter, defaultdict

from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from packet_rules import LINE_LIMIT, RELAY_TYPES, judge
from support import BROKEN, HELD, relaycheck

BATCHES, BATCH_LINES = 20, 600

# Values are JSON texts, so that their spelling is under control. None leaves a member out.
KINDS = [None, "null", "true", "false", '""', '"1"', '"text"', "[]", "[1]", "{}", "NaN", "-Infinity"]
BOUNDS = (0, 1, 2, 24, 100, 180, 360, 10000, 100000, 250000, 10**7, 2**31, 2**32 - 1)
NUMBERS = [str(sign * (bound + step)) for bound in BOUNDS for step in (-1, -0.001, 0, 0.001, 1)
           for sign in (1, -1)]
NUMBERS += "-0 -0.0 2.0 20e-1 0.2E+1 2.4e1 1e7 1e-30 9.99e29 1e30 -1e30 1e39 1e308 1e999 -1e999".split()
NUMBERS += [str(2**64 + 1), str(10**30)]
FORM_IDS = [json.dumps(text, ensure_ascii=False) for text in (
    "0", "00000000", "000000000", "0x0", "+0", "-0", " 0", "0_0", "1", "3c", "000003C", "0000003C",
    "deadBEEF", "FFFFFFFF", "ffffffff", "0FFFFFFFF", "00000003C", "0" * 30 + "1", "100000000", "1" + "0" * 16,
    "0x3C", "0X3c", "0xFFFFFFFF", "0x100000000", "0x", "+3C", "+", "-3C", "-0x1", "-", " 3C", "3C ", "3 C",
    " ", "3_C", "_3C", "_", "\u0663C", "\uff13", "\u0660", "3G", "3.0", "1e5", "\u00e9", "#3C",
)] + [r'"\u0033\u0043"', r'"\u0030"', "0", "60", "60.0", "1.5", "-1", "4294967295", "4294967296"]

PLACE = {"x": "1.5", "y": "-250000", "z": "0", "angleZ": "6.28", "cellId": '"0000003C"',
         "worldspaceId": '"0000003c"'}
ENTRY = {**PLACE, "sourceFormId": '"0001A4D7"', "npcId": "7", "baseFormId": '"00000007"', "isDead": "false"}
PACKETS = {
    "hello": {"protocolVersion": "2"},
    "keepAlive": {},
    "transform": {**PLACE, "animationDirection": "0.5", "aimPitch": "0", "turnDelta": "1", "clientTime": "9"},
    "npcState": {"npcs": "[]", "clientTime": "9"},
    "worldState": {"gameHour": "12.5", "gameDaysPassed": "3", "weatherFormId": '"0002B52A"',
                   "timeSync": "true", "clientTime": "9"},
    "combatHit": {"targetPlayerId": "2", "sequence": "1", "damage": "25", "weaponFormId": '"00004822"'},
}
OTHER_TYPES = [*RELAY_TYPES, "serverWorldState", "Transform", "hell", "hello ", "helloo", ""]

SCALARS = "true false null 0 -0 7 -12 0.5 10.25 1e5 1E+2 -3.5e-7 123456789012345678901234567890".split()
CHARACTERS = [*"az09 /{}[]:,'\x7f\x80\u07ff\u0800\ud7ff\ue000\uffff\U00010000\U0010ffff",
              *r'\" \\ \/ \b \f \n \r \t \u0041 \u001f \uFFFF \ud83d\uDE00'.split()]
DAMAGE = [bytes([byte]) for byte in b'{}[]:,"\\/-+.eE019 \t\r\0\x0b\x0c\x1f\x7f\x80\xc2\xe0\xff']
DAMAGE += b"NaN Infinity -Infinity nan True /**/ // \\u \\u12 \\x \\ud800 \\u0000 ' 0x".split()
DAMAGE += [b"\xc0\x80", b"\xc1\xbf", b"\xe0\x9f\xbf", b"\xed\xa0\x80", b"\xf0\x8f\xbf\xbf",
           b"\xf4\x90\x80\x80", b"\xf5\x80\x80\x80", b"\xc2\xa0", b"\xef\xbb\xbf"]


def agrees(verdict, findings):
    must, should = ({f["rule"] for f in findings if f["level"] == level} for level in ("MUST", "SHOULD"))
    if verdict.must:
        found = must & verdict.must
    elif verdict.either:
        found = (must | should) & verdict.either
    else:
        found = should & verdict.should or not verdict.should
    if verdict.undecided:
        return bool(found)
    expected = verdict.must | verdict.should | verdict.either
    return bool(found) and must <= verdict.must | verdict.either and bool(expected or not should)


def rejections(line, findings):
    """A bad animation value is reported under TRN-9, though the packet is mended and not rejected."""
    return [f for f in findings if f["rule"] != "TRN-9" or in_range(line, f)]


def in_range(line, finding):
    highest = {"animationDirection": 360, "aimPitch": 180, "turnDelta": 10000}[finding["path"]]
    try:
        value = json.loads(line, parse_int=float)[finding["path"]]
    except ValueError:
        return False
    return isinstance(value, float) and abs(value) <= highest


def compare(lines):
    """Gives the lines to one process, and counts them by their kind of verdict."""
    outcome = relaycheck("validate", "--from", "client", "--json", status=None,
                         stdin=b"".join(line + b"\n" for line in lines))
    findings = defaultdict(list)
    for finding in outcome.json_lines():
        findings[finding["line"]].append(finding)
    verdicts = [judge(line) for line in lines]
    wrong = [
        f"{line[:400]!r}\n  {verdict}\n  {[(f['rule'], f['level'], f['message']) for f in findings[number]]}"
        for number, (line, verdict) in enumerate(zip(lines, verdicts), 1)
        if not agrees(verdict, rejections(line, findings[number]))
    ]
    assert not wrong, f"{len(wrong)} disagreements:\n" + "\n".join(sorted(wrong, key=len)[:20])
    broken = any(f["level"] == "MUST" for of_line in findings.values() for f in of_line)
    assert outcome.status == (BROKEN if broken else HELD), outcome.stderr
    return Counter(verdict.kind for verdict in verdicts)


def compare_generated(make_line):
    kinds = Counter()

    # Hypothesis draws one seed a batch. There is nothing to shrink: a failure lists its shortest lines.
    @settings(derandomize=True, deadline=None, database=None, max_examples=BATCHES, phases=[Phase.generate],
              suppress_health_check=list(HealthCheck))
    @given(st.randoms(use_true_random=True))
    def batch(random):
        kinds.update(compare([make_line(random) for _ in range(BATCH_LINES)]))

    batch()
    return kinds


def assert_plenty(kinds, least):
    assert min(kinds["valid"], kinds["must"], kinds["should"]) >= least, kinds


def json_string(random):
    return '"' + "".join(random.choices(CHARACTERS, k=random.randrange(6))) + '"'


def json_text(random, depth=3):
    shape = random.randrange(4 if depth else 2)
    if shape < 2:
        return json_string(random) if shape else random.choice(SCALARS)
    space = random.choice(["", "", " ", "\t", "\r"])
    items = [space + json_text(random, depth - 1) + space for _ in range(random.randrange(4))]
    if shape == 2:
        return "[" + ",".join(items) + space + "]"
    return "{" + ",".join(f"{space}{json_string(random)}{space}:{item}" for item in items) + "}"


def damaged(random, text):
    data = text.encode()
    for _ in range(random.choice([0, 1, 1, 2])):
        at = random.randint(0, len(data))
        piece = random.choice([b"", random.choice(DAMAGE), random.choice(DAMAGE), random.randbytes(1)])
        data = data[:at] + piece + data[at + random.choice([0, 0, 1, 1, 2, len(data)]):]
    return data.replace(b"\n", b" ")


def spell(members):
    return "{" + ",".join(f'"{name}":{value}' for name, value in members.items() if value is not None) + "}"


def packet(name, **members):
    return spell({"type": f'"{name}"', **PACKETS.get(name, {}), **members})


def snapshot(entries):
    return packet("npcState", npcs="[" + ",".join(entries) + "]")


def values_for(name):
    return KINDS + (FORM_IDS if name.endswith(("FormId", "cellId", "worldspaceId")) else NUMBERS)


def varied(random, members):
    """Changes a few members, adds an unknown one, and respells the whole."""
    members = dict(members)
    for name in random.sample(list(members), min(len(members), random.choice([0, 0, 1, 1, 2]))):
        members[name] = random.choice(values_for(name))
    unknown = random.choice(["CellId", "X", "Type", "appearance", "playerId", "serverTime"])
    members[unknown] = json_text(random, depth=1)
    escaped = random.choice(list(members))
    members[f"\\u{ord(escaped[0]):04x}{escaped[1:]}"] = members.pop(escaped)
    return spell(dict(random.sample(list(members.items()), len(members))))


def random_packet(random):
    name = random.choice([*PACKETS] * 8 + OTHER_TYPES)
    members = {"type": f'"{name}"', **PACKETS.get(name, {})}
    if name == "npcState":
        members["npcs"] = "[" + ",".join(varied(random, ENTRY) for _ in range(random.randrange(4))) + "]"
    return varied(random, members)


def test_json_in_an_unknown_member():
    def line(random):
        return b'{"type":"keepAlive","extra":' + damaged(random, json_text(random)) + b"}"

    assert_plenty(compare_generated(line), 500)


def test_json_as_a_whole_line():
    def line(random):
        text = json_text(random)
        return damaged(random, random.choice([text, packet("keepAlive", extra=text), random_packet(random)]))

    assert_plenty(compare_generated(line), 300)


def test_packets_with_several_changes():
    assert_plenty(compare_generated(lambda random: random_packet(random).encode()), 500)


def test_every_value_in_every_member():
    lines = [packet(name, **{member: value}) for name, members in PACKETS.items()
             for member in ["type", *members] for value in values_for(member)]
    lines += [snapshot([spell({**ENTRY, member: value})]) for member in ENTRY for value in values_for(member)]
    lines += [snapshot([spell(ENTRY), value]) for value in KINDS if value]
    lines += [packet(name) for name in OTHER_TYPES]
    assert_plenty(compare([line.encode() for line in lines]), 200)


def test_sizes_around_the_limits():
    lines = [packet("keepAlive").ljust(LINE_LIMIT + step) for step in (-1, 0, 1)]
    lines += [packet("keepAlive", extra="[" * depth + "]" * depth) for depth in (30, 31, 32)]
    lines += [packet("keepAlive", extra="1" * digits) for digits in (63, 64)]
    for last in (spell(ENTRY), spell({**ENTRY, "x": None})):
        lines += [snapshot([spell(ENTRY)] * (count - 1) + [last]) for count in (63, 64, 65)]
    assert_plenty(compare([line.encode() for line in lines]), 1)
