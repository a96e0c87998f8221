"""A relay that misbehaves gets one clear finding, and is cleaned up."""

import signal
from xml.etree import ElementTree

import pytest
from support import (
    BROKEN,
    HANG_SECONDS,
    UNTESTED,
    broken_rules,
    finish,
    mock_relay,
    relaycheck,
    run,
    start,
    verdicts,
    write,
)


def test_a_relay_that_cannot_start_is_reported_once_with_its_output():
    outcome = relaycheck("run", "--launch", mock_relay("exits"), status=UNTESTED)
    assert outcome.output.count("fatal: no configuration file") == 1


def test_a_crash_is_a_finding_and_the_relay_is_restarted(join_script):
    opens = write("opens.session", "title One client connects\nrules SES-1\nopen alice\n")
    outcome, report = run("--jobs", 1, "--launch", mock_relay("crashes"), join_script, opens, status=BROKEN)
    assert broken_rules(report) == ["FRM-9"]
    assert verdicts(report) == ["fail", "pass"]
    assert "panic: cannot handle hello" in outcome.stdout


@pytest.mark.parametrize(
    "behaviour, rule", [("never_answers", "SES-1"), ("junk_lines", "FRM-7"), ("endless_line", "FRM-14")]
)
def test_a_useless_relay_is_one_finding_for_the_whole_suite(behaviour, rule):
    outcome, report = run("--launch", mock_relay(behaviour), status=BROKEN)
    assert broken_rules(report) == [rule]
    assert "pass" not in verdicts(report)
    assert len(outcome.stdout) < 20_000


def test_a_relays_bytes_cannot_reach_the_terminal_or_break_a_report(join_script):
    launch = mock_relay("hostile_output")
    outcome, report = run("--junit", "report.xml", "--launch", launch, join_script, status=BROKEN)
    assert broken_rules(report) == ["FRM-7"]
    assert outcome.output.replace("\n", "").isprintable()
    assert "\\x1b[2J" in outcome.stdout
    assert "</failure>]]>" in ElementTree.parse("report.xml").find(".//failure").text


def accept(lifeline):
    held, _ = lifeline.accept()
    held.settimeout(HANG_SECONDS)
    return held


def wait_until_let_go(held):
    """Times out if a process of the relay still holds the connection."""
    while held.recv(4096):
        pass


def test_no_process_outlives_a_run(lifeline, join_script):
    run("--launch", mock_relay("only_joins", "--lifeline", lifeline.getsockname()[1]), join_script)
    with accept(lifeline) as held:
        wait_until_let_go(held)


@pytest.mark.parametrize("interrupt", [signal.SIGINT, signal.SIGTERM])
def test_no_process_outlives_an_interrupted_run(lifeline, interrupt):
    script = write("waits.session", "title Waits\nrules LIM-2\njoin alice\nwait 50s\nalice alive\n")
    launch = mock_relay("only_joins", "--lifeline", lifeline.getsockname()[1])
    process = start("run", "--launch", launch, script)
    with accept(lifeline) as held:
        assert held.recv(1), "the relay had no client"
        process.send_signal(interrupt)
        assert finish(process).status in (UNTESTED, -interrupt, 128 + interrupt)
        wait_until_let_go(held)
