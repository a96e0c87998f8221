"""From a capture to a test: show, cuts, redaction, long replays and shrinking."""

import json
import random
import re
import shlex
from pathlib import Path

import pytest
from support import BROKEN, HELD, ROOT, UNTESTED, broken_rules, relaycheck, run, write

from proof.suite import python_relay

CAPTURES = ROOT / "corpus" / "captures"
HEADER = {"format": "relaycheck-capture", "version": 1, "epoch": 1798200000}
PLACE = {"y": 0, "z": 0, "angleZ": 0}


class Evening:
    """A legal relay's traffic. Player 7 is host, 3 is beside it, and 5 is indoors and seldom sends."""

    def __init__(self):
        self.events, self.time, self.ids, self.sequence = [], 0, [], 0
        for player in (7, 3, 5):
            self.join(player)
        self.move(7, [3, 5])
        self.move(3, [7, 5])
        self.move(5, [], "000000A1")
        self.hit(9)

    def add(self, player, event, packet):
        self.time += 0.001
        stamp = {"serverTime": HEADER["epoch"] + self.time} if event == "receive" else {}
        data = packet if isinstance(packet, str) else json.dumps({**packet, **stamp}) + "\n"
        connection = len(self.ids) - 1 - self.ids[::-1].index(player)
        self.events.append({"t": round(self.time, 6), "c": connection, "event": event, "data": data})

    def join(self, player):
        host = {"worldStateHostPlayerId": 7}
        self.ids.append(player)
        self.add(player, "open", f"203.0.{len(self.ids) // 200}.{len(self.ids) % 200}")
        self.add(player, "receive", {"type": "welcome", "playerId": player, "serverName": "Nora's place",
                                     **(host if player != 7 else {})})
        hello = json.dumps({"type": "hello", "protocolVersion": 2, "name": "Nora Ström", "token": "c0ffee42"},
                           ensure_ascii=False)
        self.add(player, "send", hello[:50])
        self.add(player, "send", hello[50:] + "\n")
        self.add(player, "receive", {"type": "sessionReady", **host})

    def send(self, player, packet, recipients):
        self.add(player, "send", packet)
        for each in recipients:
            self.add(each, "receive", {**packet, "playerId": player})

    def move(self, player, recipients, cell="000000B2"):
        self.send(player, {"type": "transform", "x": round(self.time, 3), **PLACE, "cellId": cell},
                  recipients)

    def hit(self, sequence, recipients=(3,)):
        self.send(7, {"type": "combatHit", "targetPlayerId": 3, "sequence": sequence, "damage": 1},
                  recipients)

    def play(self, until):
        while self.time < until:
            self.time += 0.2
            self.move(7, [3])
            self.move(3, [7])
            if int(self.time / 0.204) % 150 == 0:
                self.add(5, "send", {"type": "keepAlive"})
        return self

    def visit(self, player):
        self.join(player)
        self.add(player, "client-close", "")
        for each in (7, 3, 5):
            self.add(each, "receive", {"type": "disconnect", "playerId": player})

    def save(self, name="evening.jsonl"):
        return write(name, "".join(json.dumps(line) + "\n" for line in [HEADER, *self.events]))


def audit(*arguments, status=HELD):
    relaycheck("audit", *arguments, "--strict", "--json", "audit.json", status=status)
    return json.loads(Path("audit.json").read_text())


def cut(capture, start, end, *options):
    Path("cut.jsonl").unlink(missing_ok=True)
    relaycheck("show", capture, "--start", start, "--end", end, "--out", "cut.jsonl", *options)
    return "cut.jsonl"


FAULTS = {
    "INT-3": lambda evening: evening.move(7, [3, 5]),
    "CMB-3": lambda evening: evening.hit(9),
    "CMB-1": lambda evening: evening.hit(10, []),
    "WLD-2": lambda evening: evening.send(3, {"type": "worldState", "gameHour": 1, "gameDaysPassed": 1},
                                          [7, 5]),
    "SES-11": lambda evening: evening.add(3, "receive", {"type": "disconnect", "playerId": 11}),
}


@pytest.mark.parametrize("rule", FAULTS)
def test_a_cut_has_the_state_that_a_fault_needs_and_no_fault_from_outside(rule):
    evening = Evening()
    evening.visit(11)
    FAULTS[rule](evening.play(100))
    capture = evening.play(130).save()
    whole = audit(capture, status=BROKEN)
    finding = whole["findings"][0]
    assert rule in finding["suspects"]
    relaycheck(*shlex.split(finding["show"])[1:], "--redact", "--out", "cut.jsonl")
    assert broken_rules(audit("cut.jsonl", status=BROKEN)) == broken_rules(whole)
    assert Path("cut.jsonl").stat().st_size < Path(capture).stat().st_size / 5
    relaycheck("show", "cut.jsonl", "--start", finding["time"] - 0.01, "--out", "again.jsonl")
    assert broken_rules(audit("again.jsonl", status=BROKEN)) == broken_rules(whole)
    for start, end in [(90, 99.9), (101, 103), (104, 130)]:
        assert audit(cut(capture, start, end))["not_judged"] in ([], [{"reason": "not-due", "packets": 1}])


def test_a_cut_replays_with_its_host_scopes_and_sequences():
    evening = Evening().play(100)
    evening.hit(9, [])
    evening.send(7, {"type": "worldState", "gameHour": 1, "gameDaysPassed": 1}, [3, 5])
    part = cut(evening.play(110).save(), 99.5, 101)
    relaycheck("replay", part, "--simulate", "--strict", "--json", "replay.json")
    assert {"WLD-1", "INT-3", "CMB-3"} <= set(json.loads(Path("replay.json").read_text())["rules"]["held"])


@pytest.mark.parametrize("name", ["bots-on-reference.pcap", "bots-through-proxy.jsonl"])
def test_any_cut_of_a_clean_capture_is_clean(name):
    chance = random.Random(1)
    whole = audit(CAPTURES / name)
    first = whole["players"][0]["opened"]
    for player in [[], [], [], ["--player", whole["players"][1]["id"]]]:
        part = cut(CAPTURES / name, chance.uniform(first, (first + whole["seconds"]) / 2), whole["seconds"],
                   *player)
        audit(part)
        relaycheck("replay", part, "--simulate", "--strict")


def test_show_prints_whole_lines_by_time_and_player():
    capture = Evening().play(10).save()
    shown = relaycheck("show", capture, "--start", 0.006, "--end", 0.0101, "--player", 3).stdout.splitlines()
    assert [re.sub(r" +", " ", line).split('{')[0] for line in shown] == [
        " 6.0 ms #1 (player 3) opens from 203.0.0.2", " 7.0 ms #1 (player 3) < ", " 9.0 ms #1 (player 3) > ",
        " 10.0 ms #1 (player 3) < "]
    assert "Nora Ström" in shown[2] and "cut over 2 writes" in shown[2]
    for options, cause in [(["--player", 4], "no player 4"), (["--start", 11], "before --start")]:
        assert cause in relaycheck("show", capture, *options, status=UNTESTED).stderr


def test_nothing_private_is_left_and_lengths_stay():
    evening = Evening().play(10)
    capture = evening.save()
    relaycheck("show", capture, "--redact", "--out", "cut.jsonl")
    relaycheck("replay", capture, "--redact", "--script", "cut.session")
    for text in [Path("cut.jsonl").read_text(), Path("cut.session").read_text(),
                 relaycheck("show", capture, "--redact", "--start", 0).stdout]:
        assert "000000A1" in text and not re.search(r"Nora|Str|c0ffee|203\.0\.|c3b6|ö|place", text)
    written = [json.loads(line) for line in Path("cut.jsonl").read_text().splitlines()[1:]]
    assert [len(each["data"].encode()) for each in written if each["event"] in ("send", "receive")] == [
        len(each["data"].encode()) for each in evening.events if each["event"] != "open"]
    run("--simulate", "--strict", "cut.session")


def test_under_a_profile_the_password_is_starred_and_other_values_are_replaced():
    profile = write("my.profile", 'hello = {"token":"c0ffee42","name":"player-$client"}\n')
    shown = relaycheck("show", Evening().save(), "--profile", profile, "--redact").stdout
    assert '"token": "********"' in shown and "Nora" not in shown


def test_redaction_changes_the_fate_of_no_vector():
    for side, event in [("client", "send"), ("relay", "receive")]:
        lines = [bytes.fromhex(each["hex"]) + b"\n" for each in relaycheck("list", "--vectors").json_lines()
                 if each["from"] == side]
        events = [{"t": 0, "c": 0, "event": "open"}] + [{"t": 0, "c": 0, "event": event, "hex": line.hex()}
                                                        for line in lines]
        capture = write(f"{side}.jsonl", "".join(json.dumps(line) + "\n" for line in [HEADER, *events]))
        written = map(json.loads, Path(cut(capture, 0, 1, "--redact")).read_text().splitlines()[2:-1])
        redacted = b"".join(each["data"].encode() if "data" in each else bytes.fromhex(each["hex"])
                            for each in written)
        before, after = [[(each["line"], each["rule"]) for each in relaycheck(
            "validate", "--from", side, "--json", stdin=stream, status=BROKEN).json_lines()]
            for stream in (b"".join(lines), redacted)]
        assert before == after and redacted != b"".join(lines)


def test_a_cut_of_version_2_opens():
    assert broken_rules(audit(Path(__file__).with_name("released_cut.jsonl"), status=BROKEN)) == ["CMB-3"]


def test_a_replay_is_longer_than_a_script_can_be_and_says_how_far_it_came():
    evening = Evening()
    for player in range(100, 1200):
        evening.visit(player)
        evening.play(evening.time + 0.1)
    capture = evening.save()
    assert "too long for a script" in relaycheck("replay", capture, "--script", "s.session",
                                                 status=UNTESTED).stderr
    assert "100% of evening.jsonl" in relaycheck("replay", capture, "--simulate", "--strict").stdout
    short = Evening().play(10)
    short.join(4)
    relaycheck("replay", short.play(20).save(), "--simulate", "--max-players", 2, "--json", "r.json",
               status=UNTESTED)
    (case,) = json.loads(Path("r.json").read_text())["scenarios"]
    assert 0 < case["played_seconds"] < case["capture_seconds"]


@pytest.mark.parametrize("capture", ["transform-is-echoed.pcap", "bots-on-reference.pcap"])
def test_a_capture_shrinks_whether_or_not_the_recorded_relay_had_the_fault(capture):
    faulty = python_relay("--fault", "transform-is-echoed")
    relaycheck("replay", CAPTURES / capture, *faulty, "--redact", "--shrink", "bug.session", status=BROKEN)
    assert len(Path("bug.session").read_text().splitlines()) <= 10
    assert broken_rules(run(*faulty, "bug.session", status=BROKEN)[1]) == ["TRN-1"]
    run("--simulate", "--strict", "bug.session")


def test_nothing_is_written_for_a_relay_without_the_fault():
    outcome = relaycheck("replay", CAPTURES / "transform-is-echoed.pcap", "--simulate", "--shrink",
                         "bug.session")
    assert "no finding" in outcome.stdout and not Path("bug.session").exists()


def test_an_empty_write_is_cut_as_one():
    evening = Evening()
    evening.add(7, "send", "")
    assert audit(cut(evening.play(1).save(), 0, 1))["verdict"] == "pass"


def test_a_forgotten_file_name_does_not_swallow_redact():
    outcome = relaycheck("show", Evening().save(), "--out", "--redact", status=UNTESTED)
    assert "--out needs a value" in outcome.stderr and not Path("--redact").exists()


@pytest.mark.parametrize("target, rules", [(7, ["CMB-5"]), (3, [])])
def test_a_gap_can_hide_the_source_of_a_hit_but_excuses_no_self_hit(target, rules):
    evening = Evening()
    evening.events.append({"t": evening.time, "c": 0, "event": "send-gap", "until": evening.time})
    evening.add(7, "send", "\n")
    hit = {"type": "combatHit", "targetPlayerId": target, "sequence": 10, "damage": 1}
    if rules:
        evening.add(7, "send", hit)
    evening.add(target, "receive", {**hit, "playerId": 7})
    assert broken_rules(audit(evening.save(), status=BROKEN if rules else HELD)) == rules
    assert "has 1 gaps" in " ".join(relaycheck("replay", "--simulate", "evening.jsonl").stdout.split())
