"""The suite and the reference relay agree, on every kind of link."""

import json
import shlex
import socket

import pytest
from support import (BINARY, HANG_SECONDS, HELD, RELAY_RULES, UNTESTED, finish, relaycheck, run, verdicts,
                     write)

# The reference numbers its players upward, and this case is for a relay that uses an id again.
NEEDS_A_REUSED_ID = "combat/sequence/reused-id"


def listed(wanted=lambda case: True):
    return sorted(case["name"] for case in json.loads(relaycheck("list", "--json").stdout) if wanted(case))


def reported(report, wanted=lambda case: True):
    return sorted(case["name"] for case in report["scenarios"] if wanted(case))


def test_the_whole_suite_passes_on_the_simulated_link_with_the_advised_capacity():
    outcome, report = run("--simulate", "--strict", "--max-players", 8, "--complete")
    assert report["findings"] == []
    assert report["limits"]["standard"]
    assert reported(report) == listed()
    assert reported(report, lambda case: case["verdict"] != "pass") == [NEEDS_A_REUSED_ID]
    assert set(report["rules"]["held"]) == {rule for rule, level in RELAY_RULES.items() if level != "OPEN"}
    assert f"PASS: all {len(report['rules']['held'])} rules held; 1 case skipped\n" in outcome.stdout


def test_the_quick_suite_passes_over_tcp():
    outcome, report = run("--quick", "--strict")
    assert report["verdict"] == "pass"
    assert reported(report) == listed(lambda case: not case["slow"])
    assert "\x1b" not in outcome.output


def test_a_launched_relay_passes():
    command = shlex.quote(str(BINARY)) + " serve --port {port}"
    _, report = run("--strict", "--jobs", 2, "--launch", command, "basics")
    assert set(verdicts(report)) == {"pass"}


def test_one_relay_can_be_tested_twice_in_a_row(served):
    for _ in range(2):
        _, report = run("--strict", "--connect", served.endpoint, "basics")
        assert set(verdicts(report)) == {"pass"}


def test_one_source_address_is_noted(join_script):
    _, report = run("--one-address", join_script)
    assert verdicts(report) == ["pass"]
    assert any("address" in note for note in report["notes"])


def test_a_profile_sets_the_limits_and_is_reported():
    profile = write("own.profile", "handshake-timeout = 5\nidle-timeout = 30\nmax-players = 12\n")
    outcome, report = run("--simulate", "--strict", "--profile", profile, "LIM-1", "LIM-2")
    assert report["verdict"] == "pass"
    assert report["limits"].items() >= {"idle-timeout": 30, "max-players": 12, "standard": False}.items()
    assert "not the standard ones: handshake-timeout 5 s" in outcome.stdout


def test_serve_closes_its_clients_and_stops_on_sigterm(served):
    with socket.create_connection(("127.0.0.1", served.port), HANG_SECONDS) as client:
        lines = client.makefile("rb")
        assert json.loads(lines.readline())["type"] == "welcome"
        served.process.terminate()
        assert finish(served.process).status == HELD
        assert all(json.loads(line)["type"] == "sessionEnded" for line in lines)


@pytest.fixture
def dead_endpoint():
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        yield "127.0.0.1:%d" % bound.getsockname()[1]


def test_nothing_listening_is_no_verdict(dead_endpoint):
    assert dead_endpoint in relaycheck("run", "--connect", dead_endpoint, "basics", status=UNTESTED).stderr


def test_serve_reports_a_port_in_use(served):
    assert str(served.port) in relaycheck("serve", "--port", served.port, status=UNTESTED).stderr


def test_the_reference_passes_under_limits_that_some_cases_exceed():
    profile = write("low.profile",
                    "packet-rate = 10\nattempts = 3\nidle-timeout = 5\nlegacy-activation = no\n")
    _, report = run("--simulate", "--strict", "--max-players", 2, "--profile", profile)
    assert report["findings"] == [] and any("rate" in case.get("reason", "") for case in report["scenarios"])
