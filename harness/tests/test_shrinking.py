"""A generated case that fails in `run` comes with a short script."""

from pathlib import Path

from support import BROKEN, broken_rules, quirky_relay, relaycheck, run, write

from proof.suite import python_relay

SLOW_READER = "backpressure/brief/silence"


def test_the_script_is_shown_and_saved_and_tells_the_relays_apart():
    """test_explore.py shrinks a fault that takes a stalled reader."""
    faulty, case = quirky_relay("wears-out"), "wear/handovers"
    # Shrinking has a time limit, and other tests share the processors.
    outcome, report = run(*faulty, "--patience", 2, "--save", "saved", "--html", "page.html", case,
                          status=BROKEN)
    found = report["findings"][0]
    title = f"The part of {case} that breaks {found['rule']}"
    assert found.get("script_file") == f"saved/{found['rule']}.session", report["notes"]
    assert Path(found["script_file"]).read_text() == found["script"]
    assert title in outcome.stdout and title in Path("page.html").read_text(encoding="utf-8")
    assert found["rule"] in broken_rules(run(*faulty, found["script_file"], status=BROKEN)[1])
    assert run("--strict", found["script_file"])[1]["verdict"] == "pass"
    whole = relaycheck("list", "--script", case).stdout
    assert len(found["script"].splitlines()) < len(whole.splitlines())


def test_a_fault_that_does_not_come_back_still_fails_the_run():
    _, report = run(*quirky_relay("short-write-in-first-life"), "--jobs", 1, SLOW_READER, status=BROKEN)
    assert broken_rules(report) == ["FRM-7"] and "script" not in report["findings"][0]
    assert any("FRM-7 has no short script" in note for note in report["notes"])


def test_shrinking_can_be_turned_off():
    outcome, report = run(*quirky_relay("short-write-is-whole"), "--no-shrink", SLOW_READER, status=BROKEN)
    assert "script" not in report["findings"][0] and "shrinking" not in outcome.stderr


def test_a_known_failure_is_not_shrunk():
    write("known.txt", SLOW_READER + "\n")
    outcome, report = run(*quirky_relay("short-write-is-whole"), "--known-failures", "known.txt", SLOW_READER,
                          "basics")
    assert "script" not in report["findings"][0] and "shrinking" not in outcome.stderr


def test_a_rule_that_a_written_case_shows_is_not_shrunk():
    outcome, report = run(*python_relay("--fault", "successor-is-oldest"), "HST-4", "--quick", status=BROKEN)
    assert "script" not in report["findings"][0] and "shrinking" not in outcome.stderr
