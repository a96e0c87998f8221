"""`relaycheck schema` agrees with `relaycheck validate`, but for what docs/validate.md lists."""

import json
import math
import re
import struct
from pathlib import Path

import pytest
from jsonschema import Draft7Validator
from support import ROOT, UNTESTED, relaycheck

MAX_LINE = 65536
MODES = [
    pytest.param([*side, *strict], id=" ".join([*side, *strict]) or "default")
    for side in ([], ["--from", "client"], ["--from", "relay"])
    for strict in ([], ["--strict"])
]
BOUNDS = [0, 1, 2, 24, 180, 360, 1e4, 1e7, 2**32 - 1]
PROBES = [
    *(sign * bound + step for bound in BOUNDS for sign in (1, -1) for step in (-1, 0, 1)),
    0.5, 1e29, 1e30, -1e30, None, True, [], {}, "", "text", "0", "3C", "00000000", "0000003C", "0000003c",
    "0x3C", " +3_C ", "-0", "0x0", "0x", "-1", "00000003C", "100000000",
]


def expand(template):
    """A vector's bytes; see "Values" in docs/scripts.md."""
    def repeated(match):
        return b"".join(match[2].replace(b"$k", b"%d" % (k + 1)) for k in range(int(match[1])))

    line = template.replace(b"$n", b"1000").replace(b"$target", b"2").replace(b"$(hello)", b"")
    line = re.sub(rb"\$\(times (\d+) ((?:[^()]|\([^()]*\))*)\)", repeated, line)
    assert not re.search(rb"\$(?!\(hex |\(pad \d+\))", line), template
    line = re.sub(rb"\$\(hex (\w+)\)", lambda match: bytes.fromhex(match[1].decode()), line)
    return re.sub(rb"\$\(pad (\d+)\)", lambda match: b" " * (int(match[1]) - len(line) + len(match[0])), line)


def vectors():
    for path in sorted((ROOT / "corpus" / "vectors").glob("*/*.vectors")):
        for row in path.read_bytes().splitlines():
            if row.strip() and not row.startswith(b"#"):
                yield expand(row.split(None, 3)[3])


def leaves(value, name=None):
    """Each scalar, with the name of the member that holds it."""
    pending = [(name, value)]
    while pending:
        name, value = pending.pop()
        if isinstance(value, dict):
            pending += value.items()
        elif isinstance(value, list):
            pending += [(name, item) for item in value]
        else:
            yield name, value


def rounds_to_a_bound(number):
    return abs(number) < 1e38 and number != (rounded := struct.unpack("f", struct.pack("f", number))[0]) and (
        abs(rounded) in BOUNDS)


def beyond_a_schema(line):
    """The kind of reason why a schema cannot judge this line, or None."""
    reasons = []

    def members(pairs):
        if len(dict(pairs)) < len(pairs):
            reasons.append("a repeated name")
        return dict(pairs)

    if len(line) > MAX_LINE:
        return "the length of the line"
    try:
        value = json.loads(line.decode(), object_pairs_hook=members,
                           parse_constant=lambda word: reasons.append("not JSON"))
    except ValueError:
        return "not JSON"
    for name, leaf in leaves(value):
        if isinstance(leaf, float) and math.isinf(leaf):
            reasons.append("a number that overflows")
        elif isinstance(leaf, (int, float)) and rounds_to_a_bound(leaf):
            reasons.append("a number that a 32-bit float rounds to a bound")
        elif isinstance(leaf, str) and str(name).endswith("Id") and not leaf.isascii():
            reasons.append("a FormID beyond ASCII")
        elif isinstance(leaf, str) and str(name).endswith("Id") and leaf.endswith("\n"):
            reasons.append("Python's $ matches before a last LF")
    return reasons[0] if reasons else None


def schema(*arguments):
    document = json.loads(relaycheck("schema", *arguments).stdout)
    Draft7Validator.check_schema(document)
    return document


def disagreements(lines, options):
    failing = {"MUST", "SHOULD"} if "--strict" in options else {"MUST"}
    found = relaycheck("validate", "--json", *options, stdin=b"\n".join(lines), status=None).json_lines()
    invalid = {finding["line"] for finding in found if finding["level"] in failing}
    assert 0 < len(invalid) < len(lines)
    passes = Draft7Validator(schema(*options)).is_valid
    return [line for number, line in enumerate(lines, 1) if passes(json.loads(line)) == (number in invalid)]


@pytest.mark.parametrize("options", MODES)
def test_it_agrees_on_the_vectors(options):
    lines = list(vectors())
    expressible = [line for line in lines if not beyond_a_schema(line)]
    assert len(expressible) > 0.9 * sum(beyond_a_schema(line) != "not JSON" for line in lines)
    assert disagreements(expressible, options) == []


def probed_packets():
    """Each type, with each member in turn left out or given each probe."""
    def sound(layout):
        values = {"type": layout["properties"].get("type", {}).get("const"), "npcs": [], "code": "a"}
        return {name: values.get(name, "0000003C" if "pattern" in layout["properties"][name] else 2)
                for name in layout["required"]}

    def varied(layout):
        base = sound(layout)
        for name, member in layout["properties"].items():
            yield {key: value for key, value in base.items() if key != name}
            yield from ({**base, name: probe} for probe in PROBES)
            if "items" in member:
                yield from ({**base, name: [entry]} for entry in [*varied(member["items"]), 1])
                yield from ({**base, name: [sound(member["items"])] * count} for count in (64, 65))

    layouts = {**schema("--strict")["definitions"], **schema("--strict", "--from", "relay")["definitions"]}
    del layouts["notGameplay"]
    return [json.dumps(packet).encode() for layout in layouts.values() for packet in varied(layout)]


@pytest.mark.parametrize("options", MODES)
def test_it_agrees_on_each_member_around_each_bound(options):
    assert disagreements(probed_packets(), options) == []


def test_out_writes_each_type_that_the_side_sends():
    for _ in range(2):
        assert relaycheck("schema", "--from", "client", "--out", "schemas").stdout == ""
    saved = {path.name.split(".")[0]: json.loads(path.read_text()) for path in Path("schemas").iterdir()}
    assert saved.pop("packet") == (whole := schema("--from", "client"))
    assert set(saved) == {"transform", "npcState", "worldState", "combatHit", "hello", "keepAlive"}
    for name, document in saved.items():
        assert document == schema("--from", "client", name)
        assert whole["definitions"][name].items() < document.items()


@pytest.mark.parametrize(
    "arguments, named",
    [
        (["teleport"], "transform"),
        (["--from", "client", "welcome"], "that side"),
        (["--from", "nobody"], "--from"),
        (["hello", "welcome"], "one TYPE"),
        (["--out", "/dev/null/schemas"], "/dev/null/schemas"),
    ],
)
def test_bad_usage(arguments, named):
    assert named in relaycheck("schema", *arguments, status=UNTESTED).stderr
