"""The protocol's extensions, from the profile to the verdict."""

import json
from pathlib import Path

import jsonschema
import pytest
from proof.extensions import ALONE, TOPICS, relay_with
from proof.suite import python_relay
from support import BROKEN, RULE_LEVELS, UNTESTED, broken_rules, relaycheck, run, verdicts, write

JUMP_AND_HIT = """rules CMB-1
join alice bob
alice > {"type":"transform","x":0,"y":0,"z":0,"angleZ":0,"cellId":"000000A1"}
alice > {"type":"transform","x":0,"y":0,"z":0,"angleZ":0,"cellId":"000000A2"}
alice > {"type":"transform","x":0,"y":0,"z":0,"angleZ":0,"cellId":"000000A3"}
bob > {"type":"transform","x":0,"y":0,"z":0,"angleZ":0,"cellId":"000000A3"}
alice > {"type":"npcState","npcs":[]}
bob < $sent
alice > {"type":"combatHit","targetPlayerId":$bob,"sequence":1,"damage":10}
bob < $sent
"""


def profile(*extensions):
    return ["--profile", write("relay.profile", f"extensions = {' '.join(extensions or TOPICS)}\n")]


def test_the_reference_keeps_every_rule_of_every_extension():
    _, report = run(*profile(), "--simulate", "--strict", "basics", *TOPICS)
    assert set(verdicts(report)) == {"pass"}
    assert {rule for rule in RULE_LEVELS if rule[:3] in TOPICS.values()} <= set(report["rules"]["held"])
    assert report["extensions"] == list(TOPICS)
    assert not {"NPC-1", "NPC-2", "NPC-5"} & {*report["rules"]["held"], *report["rules"]["untested"]}


def test_the_python_relay_keeps_them_with_open_choices_of_its_own():
    _, report = run(*profile(), *relay_with(list(TOPICS), "--mix", "2"), "--strict", "--quick",
                    "AUT-3", "MOV-1", "PST-2", "HIT-4", "GAM-4")
    assert set(verdicts(report)) == {"pass"}


def test_without_a_profile_no_extension_shows():
    _, report = run("--simulate", "basics")
    listed = {rule for rules in report["rules"].values() for rule in rules}
    assert report["extensions"] == [] and not [rule for rule in listed if rule[:3] in TOPICS.values()]
    assert not [each for each in json.loads(relaycheck("list", "--json").stdout)
                if each["name"].split("/")[0] in TOPICS]


@pytest.mark.parametrize("name, rule, case", [
    ("movement-correction", "MOV-4", "normal/other-area/cell"),
    ("checked-combat", "HIT-1", "actions/unreported/none"),
    ("game-client", "GAM-2", "handshake/greetings"),
])
def test_a_relay_that_lacks_one_fails_under_its_rules(name, rule, case):
    _, report = run(*profile(*ALONE[name]), *relay_with(ALONE[name][:-1]), "--no-shrink", f"{name}/{case}",
                    status=BROKEN)
    assert broken_rules(report)[0][:3] == rule[:3]


def test_a_saved_fault_is_found_again_by_audit_and_replay():
    faulty = python_relay("--extension-fault", "climbing-is-free")
    moving = profile("movement-correction")
    run(*moving, *faulty, "--save", "found", "movement-correction/normal/beyond/z", status=BROKEN)
    [capture] = Path("found").rglob("*.jsonl")
    assert "MOV-4" in relaycheck("audit", capture, *moving, status=BROKEN).stdout
    assert "extensions" in relaycheck("audit", capture, status=UNTESTED).stderr
    assert "MOV-4" in relaycheck("replay", capture, *moving, *faulty, status=BROKEN).stdout
    relaycheck("replay", capture, *moving)


def test_the_driver_makes_a_base_script_legal_unless_it_is_to_stay_as_written():
    _, report = run(*profile(), "--simulate", "--strict", write("base.session", JUMP_AND_HIT))
    assert verdicts(report) == ["pass"]
    as_written = write("raw.session", "as-written checked-combat\n" + JUMP_AND_HIT)
    run(*profile(), "--simulate", as_written, status=BROKEN)


def test_what_cannot_be_made_legal_is_skipped_with_the_reason():
    outcome, report = run(*profile(), "--simulate", "combat/range/target-without-scope", status=UNTESTED)
    assert verdicts(report) == ["skip"]
    assert "under checked-combat it cannot be made legal" in " ".join(outcome.stdout.split())


def test_an_extension_that_the_profile_lacks_is_suggested():
    _, report = run(*relay_with(["cell-authority", "game-client"]), "basics/2-transform/in-full")
    suggested = [name for name in TOPICS if any(name in note for note in report["notes"])]
    assert suggested == ["cell-authority", "game-client"]


@pytest.mark.parametrize("line, words", [
    ("extensions = cell_authority", "unknown extension `cell_authority`"),
    ("extensions = checked-combat", "checked-combat needs player-state too"),
])
def test_a_mistake_in_the_profile_has_file_line_and_cause(line, words):
    outcome = relaycheck("list", "--profile", write("my.profile", f"attempts = 8\n{line}\n"), status=UNTESTED)
    assert f"my.profile:2: {words}" in outcome.stderr


def test_a_rule_of_an_extension_asks_for_its_profile():
    for selector in ("AUT-1", write("own.session", "rules AUT-1\njoin alice\n")):
        assert "extensions = cell-authority" in relaycheck("run", selector, status=UNTESTED).stderr
    assert "cell-authority" in relaycheck("explain", "AUT-1").stdout


@pytest.mark.parametrize("extensions", [list(TOPICS), ["game-client"]], ids=["all", "game-client"])
@pytest.mark.parametrize("side", ["client", "relay"])
def test_validator_and_schema_agree_with_the_vectors(extensions, side):
    under = [*profile(*extensions), "--from", side, "--strict"]
    vectors = [each for each in relaycheck("list", "--vectors", *under[:2]).json_lines()
               if each["from"] == side and each["rule"][:3] in TOPICS.values() and each["fate"] != "open"
               and not each["name"].startswith(("npcs/", "forwarded/"))]
    lines = [bytes.fromhex(each["hex"]) for each in vectors]
    findings = relaycheck("validate", *under, "--json", stdin=b"\n".join(lines), status=None).json_lines()
    schema = jsonschema.Draft7Validator(json.loads(relaycheck("schema", *under).stdout))
    assert len(vectors) >= 10
    for number, (vector, line) in enumerate(zip(vectors, lines), 1):
        rules = {each["rule"] for each in findings if each["line"] == number and each["level"] != "OPEN"}
        assert vector["rule"] in rules if vector["fate"] != "accept" else not rules, vector["name"]
        # A schema counts characters, cannot compare a list's items by one member, and sees no spelling.
        if not vector["name"].endswith(("too-wide", "slot-twice", "with-a-point", "with-an-exponent")):
            assert schema.is_valid(json.loads(line)) == (vector["fate"] == "accept"), vector["name"]


def test_explore_and_the_soak_play_the_extensions_moves():
    relaycheck("explore", *profile(), "--simulate", "--seed", 1, "--seconds", 2, "--json", "explored.json")
    held = json.loads(Path("explored.json").read_text())["rules"]["held"]
    assert {"AUT-5", "MOV-5", "PST-3", "HIT-1", "GAM-1"} <= set(held)
    _, report = run(*profile(), "--simulate", "--strict", "--soak-players", 4, "--soak-seconds", 20)
    assert verdicts(report) == ["pass"]


def test_redaction_hides_a_name_that_an_extension_makes_a_member():
    script = write("named.session", """rules PST-1
join alice bob
alice > {"type":"playerState","characterName":"Nathaniel","equippedItems":[{"slot":"rightHand","formId":""}]}
bob < {"type":"playerState","characterName":"somebody else"}
""")
    run(*profile(), "--simulate", "--save", "found", script, status=BROKEN)
    [capture] = Path("found").rglob("*.jsonl")
    shown = relaycheck("show", capture, *profile(), "--redact").stdout
    assert "Nathaniel" not in shown and "rightHand" in shown
