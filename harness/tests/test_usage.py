"""Mistakes of the user give status 2, and say where they are."""

import pytest
from support import UNTESTED, relaycheck, run, write


@pytest.mark.parametrize("command", ["run", "list", "explain", "validate", "serve"])
def test_every_command_has_help(command):
    assert command in relaycheck("--help").stdout
    assert f"relaycheck {command}" in relaycheck(command, "--help").stdout


@pytest.mark.parametrize(
    "arguments, named",
    [
        ([], "Usage"),
        (["frobnicate"], "frobnicate"),
        (["run", "--frobnicate"], "frobnicate"),
        (["run", "--jobs"], "jobs"),
        (["run", "--jobs", "many"], "jobs"),
        (["run", "--patience", "0"], "patience"),
        (["run", "--max-players", "-1"], "max-players"),
        (["run", "--simulate", "--launch", "true {port}"], "--launch"),
        (["run", "--launch", "true"], "{port}"),
        (["run", "--connect", "127.0.0.1"], "PORT"),
        (["run", "--simulate", "no-such-scenario"], "no-such-scenario"),
        (["run", "--simulate", "absent.session"], "absent.session"),
        (["run", "--simulate", "--profile", "absent.profile"], "absent.profile"),
        (["run", "--simulate", "--json", "/dev/null/report.json", "basics"], "/dev/null/report.json"),
        (["explain", "TRN-99"], "TRN-99"),
        (["validate", "absent.jsonl"], "absent.jsonl"),
        (["validate", "--from", "nobody"], "--from"),
        (["serve", "--port", "65536"], "port"),
    ],
)
def test_bad_usage(arguments, named):
    assert named in relaycheck(*arguments, status=UNTESTED).stderr


def test_a_remote_target_is_refused_without_permission():
    documentation_address = "192.0.2.1:7777"
    outcome = relaycheck("run", "--connect", documentation_address, "basics", status=UNTESTED)
    assert "--allow-remote" in outcome.stderr


@pytest.mark.parametrize(
    "mistake, named",
    [
        ("alice dances", "dances"),
        ("bob close", "bob"),
        ("alice > $nobody", "nobody"),
        ("alice < {not json", ""),
        ("wait soon", "soon"),
        ("end", "end"),
        ("shown XYZ-1", "XYZ-1"),
    ],
)
def test_a_script_mistake_gives_file_and_line(mistake, named):
    script = write("bad.session", f"title A mistake\nrules SES-2\njoin alice\n{mistake}\n")
    outcome = relaycheck("run", "--simulate", script, status=UNTESTED)
    assert "bad.session:4:" in outcome.stderr
    assert named in outcome.stderr


@pytest.mark.parametrize(
    "mistake",
    ["colour = red", "packet-rate", "packet-rate = fast", "idle-timeout = -1", "legacy-activation = 7"],
)
def test_a_profile_mistake_gives_file_and_line(mistake):
    profile = write("bad.profile", f"attempts = 8\n{mistake}\n")
    outcome = relaycheck("run", "--simulate", "--profile", profile, status=UNTESTED)
    assert "bad.profile:2:" in outcome.stderr


def test_leaving_out_every_selected_case_is_no_pass():
    script = write("slow.session", "title Slow\nrules SES-2\njoin alice\nwait 5s\n")
    relaycheck("run", "--simulate", "--quick", script, status=UNTESTED)


@pytest.mark.parametrize("content", [b"combat/target/oneself\nHST-4\n",
                                     b"\xef\xbb\xbfcombat/target/oneself\r\n\r\n# hosts\r\nHST-4"])
def test_selectors_may_come_from_a_file(content):
    def names(*arguments):
        return [each["name"] for each in run("--simulate", "--quick", "basics", *arguments)[1]["scenarios"]]

    assert names("--selectors", write("picked", content)) == names("combat/target/oneself", "HST-4")


def test_an_empty_file_of_selectors_does_not_pick_everything():
    outcome = relaycheck("run", "--simulate", "--selectors", write("picked", "\n"), status=UNTESTED)
    assert "picked: it has no selector" in outcome.stderr
