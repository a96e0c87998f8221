"""A relay with a password, another radius and packet types of its own, under its profile."""

import json
import random
import shlex
import sys
from pathlib import Path

import jsonschema
import pytest
from support import (BINARY, BROKEN, ENVIRONMENT, ROOT, UNTESTED, broken_rules, relaycheck, run, verdicts,
                     write)

SECRET = "open-sesame"
PROFILE = ["--profile", ROOT / "harness" / "dialect" / "relay.profile"]
DECLARED = json.loads((ROOT / "harness" / "dialect" / "packets.json").read_text())
WRONG_PASSWORD = """define-rule PASS-1 MUST A `hello` with a wrong password is refused.
rules PASS-1

open mallory
mallory > {"type":"hello","protocolVersion":2,"password":"wrong","identity":"mallory"}
mallory !< {"type":"sessionReady"}
"""


@pytest.fixture(autouse=True)
def password(monkeypatch):
    monkeypatch.setitem(ENVIRONMENT, "RELAY_PASSWORD", SECRET)


def python_relay(*options):
    command = [sys.executable, str(ROOT / "harness" / "example_relay.py"), "--password", SECRET,
               "--identities",
               "--radius", "5000", "--own-types", *options]
    return ["--launch", shlex.join(command) + " --port {port}"]


def profile_of(packets):
    write("packets.json", packets)
    return ["--profile", write("my.profile", "packets = packets.json\n")]


def chat_with(schema, **keys):
    return json.dumps({"chat": {"rule": "CHAT-1", "from": "any", "to": "everyone", "schema": schema, **keys}},
                      indent=1)


def test_the_python_relay_keeps_the_rules_of_its_own_types():
    _, report = run(*PROFILE, *python_relay(), "--strict", "packets", "interest/geometry", "sessions/hello")
    assert set(verdicts(report)) == {"pass"}
    assert {each["rule"] for each in DECLARED.values()} <= set(report["rules"]["held"])


@pytest.mark.parametrize("fault, rule, cases", [
    ("chat-batch-is-reversed", "CHAT-1", "chat/order"),
    ("one-mention-too-many", "CHAT-1", "chat/members/mentions.items-*"),
    ("emote-keeps-default-radius", "EMOTE-1", "emote/place/past-*"),
    ("whisper-trusts-player-id", "WHISPER-1", "whisper/extra/forged-id"),
    ("whisper-keeps-last-waypoint", "WHISPER-1", "whisper/left-out"),
    ("telemetry-reaches-host", "TELEMETRY-1", "telemetry/audience"),
    ("anyone-may-announce-unless-sticky", "ANNOUNCE-1", "announcement/not-host"),
])
def test_a_fault_in_an_own_type_breaks_its_rule(fault, rule, cases):
    _, report = run(*PROFILE, *python_relay("--own-fault", fault), f"packets/{cases}", status=BROKEN)
    assert broken_rules(report) == [rule]


@pytest.mark.parametrize("radius", [1, 100000])
def test_geometry_follows_the_radius(radius):
    profile = write("my.profile", f"interest-radius = {radius}\n")
    _, report = run("--simulate", "--strict", "--profile", profile, "interest", "npcs/geometry",
                    "npcs/interest",
                    "combat/geometry", "combat/range", "stories", "--quick")
    assert set(verdicts(report)) == {"pass"}
    _, report = run("--profile", profile, "--launch", f"{BINARY} serve --port {{port}}",
                    "interest/relevance/*/*radius-along-x", status=BROKEN)
    assert broken_rules(report) == ["INT-3" if radius < 8192 else "INT-2"]


def test_a_script_defines_a_rule_of_its_own():
    script = write("password.session", WRONG_PASSWORD)
    assert run(*PROFILE, *python_relay(), script)[1]["rules"]["held"] == ["PASS-1"]
    lets_all_in = [*PROFILE, "--launch", f"{BINARY} serve --port {{port}}", script]
    assert broken_rules(run(*lets_all_in, status=BROKEN)[1]) == ["PASS-1"]
    assert "PASS-1" in relaycheck("compare", "report.json").stdout
    run(*lets_all_in, "basics/1-handshake", "--known-failures", write("known.txt", "PASS-1\n"))


def test_no_file_has_the_secret_and_a_saved_capture_still_serves():
    faulty = python_relay("--own-fault", "chat-stays-local")
    outcome, _ = run(*PROFILE, *faulty, "--html", "r.html", "--junit", "r.xml", "--save", "saved",
                     "packets/chat/audience/from-host", status=BROKEN)
    (capture,) = Path("saved").iterdir()
    assert "--profile" in relaycheck("audit", capture, status=UNTESTED).stderr
    audit = relaycheck("audit", *PROFILE, capture, "--json", "audit.json", status=BROKEN)
    assert broken_rules(json.loads(Path("audit.json").read_text())) == ["CHAT-1"]
    relaycheck("replay", *PROFILE, capture, "--script", "replay.session")
    replay = relaycheck("replay", *PROFILE, capture, *python_relay())
    written = [path.read_text() for path in Path().rglob("*") if path.is_file()]
    assert [text for text in [outcome.output, audit.output, replay.output, *written] if SECRET in text] == []


def test_explore_sends_the_own_types():
    relaycheck("explore", *PROFILE, *python_relay("--own-fault", "emote-arrives-twice"), "--seed", 1,
               "--seconds", 120, "--max-findings", 1, "--out", "found", status=BROKEN)
    (script,) = Path("found").glob("*.session")
    assert "EMOTE-1" in script.read_text() and SECRET not in script.read_text()


def test_list_and_explain_know_an_own_rule():
    listed = json.loads(relaycheck("list", "--json", *PROFILE, "WHISPER-1").stdout)
    assert listed and all(case["name"].startswith("packets/whisper/") for case in listed)
    assert "targetPlayerId" in relaycheck("explain", *PROFILE, "WHISPER-1").stdout


def test_validate_and_schema_agree_with_another_validator():
    values = [None, True, -1, 0, 1, 3, 4, 9, 10, 0.5, 30, 30.5, 360, 1000, 60000, "", "a", "ab", "abc", "Ab",
              "#00ff7F", "#00ff7", "é" * 200, "é" * 201, [], [1], [0], [1] * 8, [1] * 9, [1] * 17, {},
              {"x": 1}, {"x": 1, "y": 2}, {"x": 1, "y": 250001}, {"x": 1, "y": 2, "label": 3}]
    source = random.Random(1)
    packets = []
    for name, declared in DECLARED.items():
        members = declared["schema"]["properties"]
        fitting = {member: [v for v in values if jsonschema.Draft7Validator(schema).is_valid(v)]
                   for member, schema in members.items()}
        # A null in an optional member is open.
        packets += [{"type": name, **{m: source.choice(fitting[m]) for m in members}, member: value}
                    for member in members for value in values
                    if value is not None or member in declared["schema"]["required"]]
    outcome = relaycheck("validate", *PROFILE, "--from", "client", "--json", status=BROKEN,
                         stdin="".join(json.dumps(packet) + "\n" for packet in packets).encode())
    found = {finding["line"]: finding["rule"] for finding in outcome.json_lines()}
    written = jsonschema.Draft7Validator(json.loads(relaycheck("schema", *PROFILE, "--from",
                                                               "client").stdout))
    for line, packet in enumerate(packets, 1):
        declared = DECLARED[packet["type"]]
        fits = jsonschema.Draft7Validator(declared["schema"]).is_valid(packet)
        assert (found.get(line), written.is_valid(packet)) == (None
                                                               if fits else declared["rule"], fits), packet


@pytest.mark.parametrize("pattern, fitting, misfitting", [
    (r"^[a-c]{2,3}$", ["ab", "abc", "ab\n"], ["a", "abca", "Ab", "\nab"]),
    (r"b+", ["abba"], ["", "a"]),
    (r"^(?:\d+|x)\.[^\s]?$", ["12.", "x.é"], ["xx.", "1. ", "1x"]),
    (r"^(a*)*\u0062$", ["b", "aaab"], ["a" * 5000]),
])
def test_patterns(pattern, fitting, misfitting):
    profile = profile_of(chat_with({"properties": {"text": {"type": "string", "pattern": pattern}}}))
    lines = "".join(json.dumps({"type": "chat", "text": text}) + "\n" for text in fitting + misfitting)
    outcome = relaycheck("validate", *profile, "--json", stdin=lines.encode(), status=BROKEN)
    assert [f["line"] - len(fitting) for f in outcome.json_lines()] == list(range(1, len(misfitting) + 1))


@pytest.mark.parametrize("packets, message", [
    ('{\n"chat": {},\n}', "packets.json:2: cannot read the JSON: a trailing comma"),
    ('{"chat": {\n"rule": 1,\n"rule": 2}}', "packets.json:3: `rule` is given twice"),
    ('{\n"transform": {}}', "packets.json:2: `transform` is a type of the protocol"),
    (chat_with({}, rule="TRN-1"), "packets.json:3: TRN-1 is a rule of the protocol"),
    (chat_with({}, to="all"), "packets.json:5: `to` takes"),
    (chat_with({"type": "object", "oneOf": []}), "packets.json:8: the keyword `oneOf` is not supported"),
    (chat_with({"pattern": "(?=a)"}), "packets.json:7: cannot use this `pattern`"),
    (chat_with({"definitions": {"a": {"$ref": "#/definitions/a"}}}), "nested 16 deep"),
    ("[" * 100000, "packets.json:1: "),
])
def test_a_mistake_in_the_packets_file_is_named(packets, message):
    assert message in relaycheck("list", *profile_of(packets), status=UNTESTED).stderr


@pytest.mark.parametrize("line, message", [
    ("hello = sesame", "hello: cannot read the JSON"),
    ('hello = {"type":"x"}', "hello: `type` is a member of the protocol's"),
    ('hello = {"password":"${NO_SUCH_NAME}"}', "hello: the environment has no value for NO_SUCH_NAME"),
    ("packets = absent.json", "absent.json"),
    ("interest-radius = 0", "interest-radius takes"),
])
def test_a_mistake_in_the_profile_is_named(line, message):
    stderr = relaycheck("list", "--profile", write("my.profile", f"# mine\n{line}\n"), status=UNTESTED).stderr
    assert "my.profile:2: " in stderr and message in stderr


def test_a_packets_file_is_read_as_people_save_it():
    clean = chat_with({"properties": {"text": {"type": "string", "maxLength": 3}}})
    listed = [relaycheck("list", *profile_of(text), "CHAT-1").stdout
              for text in (clean + "\n", "\ufeff\r\n" + clean.replace("\n", "\r\n\r\n"))]
    assert "packets/chat/members/text.length-4" in listed[0] and listed[0] == listed[1]


@pytest.mark.parametrize("member", ['"timeSync":1', '"weatherFormId":"0002B52G"'])
def test_what_a_relay_may_mend_is_still_the_client_s_fault(member):
    line = '{"type":"worldState","gameHour":1,"gameDaysPassed":1,' + member + "}"
    relaycheck("validate", "--from", "client", stdin=line.encode())
    strict = relaycheck("validate", "--from", "client", "--strict", "--json", stdin=line.encode(),
                        status=BROKEN)
    assert "CLN-1" in [finding["rule"] for finding in strict.json_lines()]
    schema = json.loads(relaycheck("schema", "--from", "client", "--strict").stdout)
    assert not jsonschema.Draft7Validator(schema).is_valid(json.loads(line))
    events = [{"format": "relaycheck-capture", "version": 1, "epoch": 1}, {"t": 0, "c": 0, "event": "open"},
              {"t": 0, "c": 0, "event": "receive", "data": '{"type":"welcome","playerId":1}\n'},
              {"t": 1, "c": 0, "event": "send", "data": line + "\n"}]
    capture = write("c.jsonl", "".join(json.dumps(event) + "\n" for event in events))
    assert "CLN-1 (MUST, by the client)" in relaycheck("audit", capture, status=BROKEN).stdout
