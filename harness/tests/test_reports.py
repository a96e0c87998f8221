"""Verdicts, exit statuses and reports, from scripts that expect what no relay sends."""

import contextlib
import os
import pty
import shlex
from xml.etree import ElementTree

import pytest
from support import BROKEN, ENVIRONMENT, HELD, broken_rules, finish, relaycheck, run, start, verdicts, write

from proof.suite import python_relay


def unmet(rule, name="unmet.session", title=b"Expects too much", cases=""):
    steps = f'rules {rule}\njoin alice\nalice < {{"type":"never"}}\n'
    return write(name, b"title " + title + b"\n" + (cases + steps).encode())


def junit_cases():
    return ElementTree.parse("report.xml").findall(".//testcase")


def test_a_pass_is_quiet_unless_verbose(join_script):
    outcome, report = run("--simulate", join_script)
    assert report["rules"]["held"] == ["SES-2"]
    assert "HST-4" in report["rules"]["untested"]
    assert "join" not in outcome.stdout
    assert "join" in relaycheck("run", "--simulate", "--verbose", join_script).stdout


def test_a_failure_says_what_where_and_how_to_see_it_again():
    outcome, report = run("--simulate", unmet("HST-4"), status=BROKEN)
    (finding,) = report["findings"]
    assert finding.items() >= {"rule": "HST-4", "level": "MUST", "file": "unmet.session", "line": 4}.items()
    assert "never" in finding["expected"]
    assert any('alice > {"type":"hello"' in line for line in finding["wire"])
    for shown in ("HST-4 (MUST)", "Expects too much", "unmet.session:4", finding["actual"], finding["rerun"]):
        assert shown in outcome.stdout


def test_one_cause_is_one_finding_and_its_command_runs_one_case():
    script = unmet("HST-4", name="it's here.session", cases="case a\ncase b\ncase c\n")
    outcome, report = run("--simulate", script, status=BROKEN)
    (finding,) = report["findings"]
    assert len(finding["scenarios"]) == 3
    assert "also in 2 more cases" in outcome.stdout
    _, again = run(*shlex.split(finding["rerun"])[2:], status=BROKEN)
    assert [scenario["name"] for scenario in again["scenarios"]] == [finding["scenario"]]


def test_an_effect_stands_under_its_cause_and_keeps_its_rule():
    """The radius is what is wrong (INT-2), and so a player who walks up to it is lost too (INT-5)."""
    walker = "interest/geometry/creeping/sender-creeps"
    outcome, report = run(*python_relay("--fault", "radius-is-exclusive"), walker,
                          "interest/relevance/relevant/radius-along-*", status=BROKEN)
    cause, effect = report["findings"]
    assert (cause["rule"], cause.get("effect_of")) == ("INT-2", None)
    assert (effect["rule"], effect["effect_of"], effect["scenarios"]) == ("INT-5", "INT-2", [walker])
    assert outcome.stdout.startswith("INT-2 (MUST)") and "\n  effect    INT-5 (MUST)" in outcome.stdout
    assert outcome.stdout.count("\n  wire ") == 1


@pytest.mark.parametrize("options, status, verdict", [([], HELD, "warn"), (["--strict"], BROKEN, "fail")])
def test_a_broken_should_fails_only_a_strict_run(options, status, verdict):
    _, report = run("--simulate", "--junit", "report.xml", *options, unmet("HST-8"), status=status)
    assert (broken_rules(report), report["verdict"]) == (["HST-8"], verdict)
    assert (junit_cases()[0].find("failure") is not None) == (status == BROKEN)


def test_an_unreached_point_is_skipped_not_passed(join_script):
    script = write("skips.session", "title Never applies\nrules SES-6\nrequire rate < 1\njoin alice\n")
    _, report = run("--simulate", "--junit", "report.xml", join_script, script)
    assert verdicts(report) == ["pass", "skip"]
    assert "SES-6" in report["rules"]["untested"]
    assert junit_cases()[1].find("skipped").get("message") == report["scenarios"][1]["reason"]


def test_reports_stay_well_formed_whatever_names_hold():
    script = unmet("HST-4", name=os.fsdecode(b'<&"\xff\x1b>.session'), title="é ]]> <b> \uffff".encode())
    outcome, report = run("--simulate", "--junit", "report.xml", script, status=BROKEN)
    assert report["scenarios"][0]["title"].startswith("é ]]> <b>")
    assert "é ]]> <b>" in junit_cases()[0].find("failure").text
    assert "\x1b" not in outcome.output


@pytest.mark.parametrize("no_color, coloured", [("", True), ("1", False)])
def test_a_terminal_gets_colour_unless_told_otherwise(join_script, no_color, coloured):
    screen, terminal = pty.openpty()
    environment = {**ENVIRONMENT, "TERM": "xterm", "NO_COLOR": no_color}
    process = start("run", "--simulate", join_script, stdout=terminal, env=environment)
    os.close(terminal)
    shown = b""
    # Reading a terminal that nobody holds any more ends in EIO.
    with open(screen, "rb", buffering=0) as reader, contextlib.suppress(OSError):
        while chunk := reader.read(4096):
            shown += chunk
    assert finish(process).status == HELD
    assert b"PASS" in shown
    assert (b"\x1b[32m" in shown) == coloured
