import json
from pathlib import Path

import pytest
from support import BROKEN, HANG_SECONDS, HELD, UNTESTED, broken_rules, quirky_relay, relaycheck, run, write

from proof.suite import python_relay

# The search ends at its findings; the time only keeps a miss from hanging the suite.
UNTIL_FOUND = ["--seconds", HANG_SECONDS / 2, "--max-findings"]


def explore(*arguments, status=BROKEN):
    outcome = relaycheck("explore", "--seed", 1, "--out", "found", "--json", "explored.json", *arguments,
                         status=status)
    return outcome, json.loads(Path("explored.json").read_text(encoding="utf-8"))


def test_the_reference_gives_nothing_and_the_seed_is_printed():
    outcome, report = explore("--seconds", 2, "--strict", status=HELD)
    assert (report["findings"], report["seed"], list(Path("found").iterdir())) == ([], 1, [])
    assert report["sessions"] > 0 and "TRN-1" in report["exercised"]
    assert "--seed 1" in outcome.stderr


@pytest.mark.parametrize("fault, rule", [("self-hit-passes", "CMB-5"), ("successor-is-oldest", "HST-4"),
                                         ("bare-null-crashes", "FRM-9")])
def test_a_fault_becomes_a_short_script_that_tells_the_relays_apart(fault, rule):
    faulty = python_relay("--fault", fault)
    _, report = explore(*faulty, *UNTIL_FOUND, 1, "--strict")
    found = report["findings"][0]
    assert (found["reproduced"], found["rule"]) == (True, rule) and found["steps"] <= 10
    assert broken_rules(run(*faulty, found["file"], status=BROKEN)[1]) == [rule]
    assert run("--strict", found["file"])[1]["verdict"] == "pass"


def test_a_fault_that_takes_backpressure_is_found_by_a_session_of_that_kind():
    faulty = quirky_relay("short-write-is-whole")
    _, report = explore(*faulty, *UNTIL_FOUND, 1)
    found = report["findings"][0]
    assert found["reproduced"] and found["kind"] in ("backpressure", "pairs")
    assert report["kinds"][found["kind"]] > 0
    assert found["rule"] in broken_rules(run(*faulty, found["file"], status=BROKEN)[1])
    assert run("--strict", found["file"])[1]["verdict"] == "pass"


def test_it_goes_on_after_a_finding_and_overwrites_nothing():
    Path("found").mkdir()
    write("found/CMB-5.session", "# mine\n")
    _, report = explore(*quirky_relay("two-faults"), *UNTIL_FOUND, 2)
    assert {found["file"] for found in report["findings"]} == {"found/CMB-2.session", "found/CMB-5_2.session"}
    assert Path("found/CMB-5.session").read_text() == "# mine\n"


def test_what_does_not_come_back_is_reported_with_its_capture():
    outcome, report = explore(*quirky_relay("one-hit-is-changed"), *UNTIL_FOUND, 1, "--jobs", 1)
    [found] = report["findings"]
    assert (found["rule"], found["reproduced"]) == ("CMB-1", False) and "not reproduced" in outcome.stdout
    assert "CMB-1" in relaycheck("audit", found["capture"], status=BROKEN).stdout
    assert list(Path("found").glob("*.session")) == []


def test_what_there_is_no_time_to_shrink_is_reported_and_saved_whole():
    faulty = quirky_relay("crashes-on-transform")
    outcome, report = explore(*faulty, "--seconds", 0.1, "--jobs", 1)
    [found] = report["findings"]
    assert (found["rule"], found["reproduced"], report["sessions"]) == ("FRM-9", False, 1)
    assert "whole session" in " ".join(outcome.stdout.split()) and Path(found["capture"]).exists()
    assert broken_rules(run(*faulty, found["file"], status=BROKEN)[1]) == ["FRM-9"]


def test_a_hang_that_there_is_no_time_to_confirm_is_no_pass():
    _, report = explore(*quirky_relay("hangs-on-transform"), "--seconds", 0.1, "--jobs", 1, status=UNTESTED)
    assert report["findings"] == [] and any("FRM-9" in note for note in report["notes"])


@pytest.mark.parametrize("arguments, cause", [
    (["--launch", "exit 3 # {port}"], "status 3"), (["--seed", "1.5"], "whole"),
    (["--out", "/dev/null/folder"], "/dev/null/folder")])
def test_what_cannot_be_explored_is_no_verdict(arguments, cause):
    assert cause in relaycheck("explore", *arguments, status=UNTESTED).stderr
