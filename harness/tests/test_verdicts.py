"""A verdict says how much it rests on, and is no pass if that is nothing."""

import html
import json
from pathlib import Path
from xml.etree import ElementTree

import pytest
from support import BROKEN, HELD, ROOT, UNTESTED, mock_relay, quirky_relay, relaycheck, run, verdicts, write

from proof.suite import python_relay

CAPTURES = ROOT / "corpus" / "captures"
CLEAN, ECHOED = CAPTURES / "bots-on-reference.pcap", CAPTURES / "transform-is-echoed.pcap"
OPENED = {"event": "open", "data": "192.0.2.7"}
HELLO = {"event": "send", "data": '{"type":"hello","protocolVersion":2}\n'}
WELCOME = {"event": "receive", "data": '{"type":"welcome","playerId":1}\n'}


def verdict_line(outcome):
    return " ".join(outcome.stdout.partition("  verdict ")[2].split())


def capture_of(*events):
    header = {"format": "relaycheck-capture", "version": 1, "epoch": 1798200000}
    lines = [header, *({"t": i / 1000, "c": 0, **event} for i, event in enumerate(events))]
    return write("capture.jsonl", "".join(json.dumps(line) + "\n" for line in lines))


def test_a_written_list_does_not_pass_a_relay_that_closes_every_connection():
    relay = ["--launch", mock_relay("closes_at_once")]
    run(*relay, "--write-known-failures", "known.txt", status=BROKEN)
    outcome, report = run(*relay, "--known-failures", "known.txt", "--junit", "junit.xml", status=BROKEN)
    assert "not on the list" in verdict_line(outcome) and "Only a SHOULD" not in outcome.stdout
    assert len(ElementTree.parse("junit.xml").findall(".//failure")) == 1

    everything = write("all.txt", "".join(case["name"] + "\n" for case in report["scenarios"]))
    assert "no case passed" in verdict_line(run(*relay, "--known-failures", everything, status=BROKEN)[0])


def test_a_listed_crash_fails_the_run_unless_the_cases_that_it_blocks_are_listed():
    arguments = [*quirky_relay("crashes-on-transform"), "basics/[12]-*", "INT-3", "--quick"]
    outcome, report = run(*arguments, "--known-failures", write("known.txt", "FRM-9\n"), status=BROKEN)
    assert "pass" in verdicts(report) and "not on the list" in verdict_line(outcome)
    blocked = [case["name"] for case in report["scenarios"] if case["verdict"] == "skip"]
    run(*arguments, "--known-failures", write("known.txt", "\n".join(["FRM-9", *blocked])), status=HELD)


def test_an_honest_list_passes_and_the_verdict_counts_it():
    arguments = [*python_relay("--fault", "transform-is-echoed"), "basics", "CMB-5"]
    run(*arguments, "--write-known-failures", "known.txt", status=BROKEN)
    assert "excused as known" in verdict_line(run(*arguments, "--known-failures", "known.txt")[0])


@pytest.mark.parametrize("behaviour", ["never_answers", "only_welcomes"])
def test_exploring_a_relay_that_serves_nobody_is_no_pass(behaviour):
    outcome = relaycheck("explore", "--launch", mock_relay(behaviour), "--seconds", 0.1, "--seed", 1,
                         status=None)
    assert outcome.status in (BROKEN, UNTESTED) and "PASS" not in outcome.stdout


@pytest.mark.parametrize("events, reason", [((OPENED, HELLO), "no packet from the relay"),
                                            ((OPENED, WELCOME), "nothing beyond the relay's welcome")])
def test_an_audit_of_next_to_nothing_is_untested(events, reason):
    outcome = relaycheck("audit", capture_of(*events), "--json", "audit.json", status=UNTESTED)
    assert reason in verdict_line(outcome)
    assert json.loads(Path("audit.json").read_text())["verdicts"]["relay"] == "skip"


def test_a_replay_of_next_to_nothing_is_untested():
    relaycheck("replay", capture_of(OPENED, WELCOME), "--simulate", status=UNTESTED)


@pytest.mark.parametrize("capture", [CLEAN, ECHOED])
def test_a_replay_whose_clients_are_turned_away_is_untested(capture):
    outcome = relaycheck("replay", capture, "--simulate", "--max-players", 1, status=UNTESTED)
    assert "before the traffic that matters" in " ".join(outcome.stdout.split())
    relaycheck("replay", capture, "--script", "kept.session")
    run("--simulate", "--max-players", 1, "kept.session", status=UNTESTED)


def test_a_mended_relay_passes_the_replay_of_a_client_that_it_now_refuses():
    faulty = python_relay("--fault", "no-player-limit")
    run(*faulty, "--save", "saved", "sessions/capacity/race-for-last-slot", status=BROKEN)
    relaycheck("replay", "saved", "--simulate", "--max-players", 16)


def test_an_audit_that_judged_almost_nothing_is_untested():
    ready = {"event": "receive", "data": '{"type":"sessionReady","playerId":1,"worldStateHostPlayerId":1}\n'}
    joined = [OPENED, WELCOME, HELLO, ready]
    relaycheck("audit", capture_of(*joined))
    moved = {"type": "transform", "playerId": 2, "x": 0, "y": 0, "z": 0, "angleZ": 0, "cellId": "0000003C",
             "serverTime": 1798200000}
    of_outsider = {"event": "receive", "data": json.dumps(moved) + "\n"}
    outcome = relaycheck("audit", capture_of(*joined, *[of_outsider] * 100), status=UNTESTED)
    assert "almost none" in verdict_line(outcome)


@pytest.mark.parametrize("content", [b"", b"\xef\xbb\xbf\r\n\n"])
def test_validating_no_packet_is_untested(content):
    assert "no packet" in relaycheck("validate", stdin=content, status=UNTESTED).stderr


def test_an_empty_shard_is_untested():
    assert "--shard" in relaycheck("run", "basics/1-*", "--shard", "2/2", status=UNTESTED).stderr


def test_every_format_says_what_a_small_relay_leaves_untested():
    outcome, report = run("--simulate", "--max-players", 2, "--quick", "--junit", "junit.xml",
                          "--html", "page.html", "--summary", "summary.md")
    basis = report["basis"]
    assert f"{len(report['rules']['untested'])} untested" in basis
    assert f"{verdicts(report).count('skip')} cases skipped" in basis
    assert "--max-players to 8" in basis and "without --quick" in basis
    assert verdict_line(outcome) == "PASS: " + basis
    in_junit = ElementTree.parse("junit.xml").find(".//property[@name='verdict']")
    assert in_junit.get("value") == "PASS: " + basis
    assert basis in Path("summary.md").read_text()
    assert basis in html.unescape(Path("page.html").read_text())


def test_the_verdict_asks_for_a_capacity_and_a_second_address():
    _, report = run("--launch", python_relay()[-1], "--one-address", "basics/0-*", "basics/1-*",
                    write("full.session", "require capacity > 1\njoin alice\n"))
    assert "capacity with --max-players" in report["basis"] and "second source address" in report["basis"]


def test_a_selection_lists_no_untested_rules():
    outcome, _ = run("--simulate", "--verbose", "basics/1-*")
    assert "only the selection was played" in verdict_line(outcome) and "CMB-1" not in outcome.stdout


@pytest.mark.parametrize("narrowing", [["--quick"], ["--max-players", 2], ["basics"]])
def test_complete_wants_every_must_tested(narrowing):
    outcome, report = run("--simulate", "--complete", *narrowing, "--junit", "junit.xml", status=UNTESTED)
    assert report["verdict"] == "skip" and "a MUST is untested" in verdict_line(outcome)
    assert ElementTree.parse("junit.xml").find(".//error") is not None


def test_a_broken_rule_outranks_complete():
    run(*python_relay("--fault", "transform-is-echoed"), "--complete", "basics/2-*", status=BROKEN)
