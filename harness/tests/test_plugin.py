"""The pytest plugin, installed with pip and used in somebody else's repository."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support import (BINARY, ENVIRONMENT, HANG_SECONDS, ROOT, RULE_LEVELS, mock_relay, quirky_command,
                     relaycheck, run, write)

CAPTURES = ROOT / "corpus" / "captures"
SIMULATE = "--relaycheck-simulate"
TWO_CASES = "rules SES-2\ncase one who=alice\ncase two who=bob\njoin $who\n"
GOOD_AND_BAD = 'scenario good\njoin alice\nscenario bad\njoin alice\n[WLD-1] alice < {"type":"worldState"}\n'
PYTEST_9_PYTHON = sys.executable if pytest.version_tuple >= (9,) else os.environ.get("PYTEST_9_PYTHON", "")
needs_pytest_9 = pytest.mark.skipif(not shutil.which(PYTEST_9_PYTHON), reason="no $PYTEST_9_PYTHON")


def python(*arguments, cwd=None, program=sys.executable, **environment):
    return subprocess.run(
        [program, *map(str, arguments)], env={**ENVIRONMENT, "PYTEST_ADDOPTS": "", **environment},
        cwd=cwd, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=HANG_SECONDS,
    )


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """A copy of the harness, from which pip has installed into ../site."""
    copy = tmp_path_factory.mktemp("plugin") / "checkout"
    shutil.copytree(ROOT / "harness", copy / "harness", ignore=shutil.ignore_patterns(".*", "*.egg-info"))
    for name in ("setup.cfg", ".gitignore"):
        shutil.copy(ROOT / name, copy)
    subprocess.run("git init -q && git add .", shell=True, cwd=copy, check=True)
    offline = ["--no-index", "--no-build-isolation", "--no-deps", "--no-cache-dir"]
    pip = python("-m", "pip", "install", *offline, "--target", "../site", "./harness", cwd=copy)
    assert pip.returncode == 0, pip.stdout
    return copy


@pytest.fixture
def user_pytest(checkout):
    def call(*arguments, status=0, **options):
        options = {"PYTHONPATH": str(checkout.parent / "site"), "RELAYCHECK": str(BINARY), **options}
        ended = python("-m", "pytest", "-p", "no:hypothesispytest", "-q", "-ra", *arguments, **options)
        assert ended.returncode == status, ended.stdout
        return ended.stdout

    return call


def configure(**settings):
    lines = [f"relaycheck_{key} = {value}\n" for key, value in settings.items()]
    write("pytest.ini", "[pytest]\naddopts = --strict-markers\n" + "".join(lines))


def example_relay(*arguments):
    return shlex.join([sys.executable, str(ROOT / "harness/example_relay.py"), *arguments]) + " --port {port}"


def logging_program():
    """relaycheck, with each call noted in the file `calls`."""
    Path("logged").write_text(f'#!/bin/sh\necho "$@" >>calls\nexec {shlex.quote(str(BINARY))} "$@"\n')
    Path("logged").chmod(0o755)
    return "./logged"


def collected(output):
    return {line for line in output.splitlines() if "::" in line}


def levels(case):
    return {RULE_LEVELS[rule] for rule in case["rules"]}


def built_in(wanted=lambda case: True):
    cases = json.loads(relaycheck("list", "--json").stdout)
    return {f"relaycheck::{case['name']}" for case in cases if wanted(case)}


def test_pip_installs_the_plugin_alone_with_the_programs_version(checkout):
    version = relaycheck("--version").stdout.split()[1]
    installed = {path.name for path in (checkout.parent / "site").iterdir()}
    assert installed == {"pytest_relaycheck", f"pytest_relaycheck-{version}.dist-info"}


def test_pip_leaves_nothing_for_git_or_the_linters(checkout):
    def untracked(*options):
        return subprocess.check_output(["git", "ls-files", "--others", *options], cwd=checkout, text=True)

    assert untracked("--exclude-standard") == ""
    assert [path for path in untracked().split() if path.endswith(".py") and "/." not in path] == []


def test_the_projects_own_tests_still_find_setup_cfg(pytestconfig):
    assert pytestconfig.inipath == ROOT / "setup.cfg"
    assert not re.search(r"tool\.(pytest|mypy)", (ROOT / "harness/pyproject.toml").read_text())


def test_it_does_nothing_until_a_relay_is_named(user_pytest):
    write("other.session", "not ours")
    write("test_own.py", "def test_own(): pass")
    assert "1 passed in" in user_pytest(RELAYCHECK="/no/such/program")


def test_it_collects_scenarios_scripts_and_only_real_captures(user_pytest, join_script):
    configure(simulate=True)
    write("two.session", TWO_CASES)
    write("log.jsonl", '{"format":"log"}\n{"format":"relaycheck-capture"}\n')
    write("bottle.cap", b"\xff\x00")
    shutil.copy(CAPTURES / "bots-through-proxy.jsonl", "evening.jsonl")
    shutil.copy(CAPTURES / "transform-is-echoed.pcap", "echo.cap")
    own = {"join.session::join", "two.session::one", "two.session::two"}
    own |= {"evening.jsonl::replay", "echo.cap::replay"}
    assert collected(user_pytest("--collect-only")) == built_in() | own


@pytest.mark.parametrize("option, expression, wanted", [
    ("-m", "FRM-1 or slow", lambda case: "FRM-1" in case["rules"] or case["slow"]),
    ("-m", "should and not must", lambda case: levels(case) - {"OPEN"} == {"SHOULD"}),
    ("-k", "authority/handover", lambda case: "authority/handover" in case["name"]),
])
def test_selection(user_pytest, option, expression, wanted):
    configure(simulate=True)
    assert collected(user_pytest("--collect-only", option, expression)) == built_in(wanted)


def test_workers_share_one_run_of_each_command(user_pytest, served, join_script):
    configure(launch="false {port}", launch_port=1, binary=logging_program())
    shutil.copy(CAPTURES / "transform-is-echoed.pcap", ".")
    selection = ["relaycheck::basics/2-transform", join_script, "transform-is-echoed.pcap"]
    output = user_pytest("-n2", f"--relaycheck-connect={served.endpoint}", *selection)
    assert f"{len(built_in(lambda case: 'basics/2-' in case['name'])) + 2} passed in" in output
    played = [call.split()[0] for call in Path("calls").read_text().splitlines() if "--junit" in call]
    assert sorted(played) == ["replay", "run"]


def test_a_failure_shows_the_whole_finding(user_pytest):
    configure(launch=example_relay("--fault", "transform-is-echoed"))
    copies = [shutil.copy(CAPTURES / "transform-is-echoed.pcap", name) for name in ("a.pcap", "b.pcap")]
    output = user_pytest(*copies, status=1)
    assert "TRN-1 (MUST)" in output and "2 failed in" in output and "pytest_relaycheck" not in output
    for label in ("rule", "expected", "actual", "wire", "rerun"):
        assert output.count(f"\n  {label} ") >= len(copies)


@pytest.mark.parametrize("options, status, summary", [
    ([], 0, "1 passed, 1 warning in"),
    (["--relaycheck-strict"], 1, "1 failed in"),
])
def test_a_broken_should_is_a_warning_unless_strict(user_pytest, options, status, summary):
    configure(launch=example_relay("--switch", "no-server-time"))
    output = user_pytest("relaycheck::basics/2-transform/in-full", *options, status=status)
    assert summary in output and "WLD-8 (SHOULD)" in output


def test_declared_types_and_own_rules_are_items(user_pytest):
    configure(simulate=True, profile="my.profile")
    write("my.profile", "packets = packets.json\n")
    write("packets.json", '{"chat":{"rule":"CHAT-1","from":"any","to":"everyone","schema":{}}}')
    write("own.session", "define-rule OWN-1 SHOULD It lets one in.\nrules OWN-1\njoin alice\n")
    output = user_pytest("--strict-markers", "-rp", "-m", "CHAT-1 and must or OWN-1", "-k",
                         "from-host or own")
    assert "PASSED relaycheck::packets/chat/audience/from-host" in output and "PASSED own.session" in output


def test_a_skip_has_its_reason_and_paths_start_from_the_ini_file(user_pytest):
    configure(simulate=True, profile="small.profile")
    write("small.profile", "max-players = 1\n")
    Path("scripts").mkdir()
    write("scripts/pair.session", "join alice bob\n")
    output = user_pytest("pair.session", cwd="scripts", RELAYCHECK="", PATH=str(BINARY.parent), status=1)
    _, report = run("--simulate", "--profile", "small.profile", "scripts/pair.session", status=None)
    assert report["scenarios"][0]["reason"] in output
    assert "1 skipped, 1 error in" in output and "no case reached its point" in output


@pytest.mark.parametrize("options", [[], ["-n2"]])
def test_a_relay_that_never_comes_up_is_one_error(user_pytest, options):
    shutil.copy(CAPTURES / "transform-is-echoed.pcap", ".")
    write("test_own.py", "def test_own(): pass")
    configure(launch=mock_relay("exits"))
    output = user_pytest("-k", "basics or replay or test_own", *options, status=1)
    assert re.search(r"^1 passed, \d+ skipped, (\d+ deselected, )?1 error in", output, re.MULTILINE)
    assert "fatal: no configuration file" in output


def test_bad_files_and_names_are_collection_errors(user_pytest):
    write("bad.session", "join alice\nalice dances\n")
    write("bad.pcap", "rubbish\n")
    output = user_pytest(SIMULATE, "bad.session", "bad.pcap", "relaycheck::nowhere", status=2)
    assert "bad.session:2: " in output and "no scenario nowhere" in output and "3 errors in" in output


@pytest.mark.parametrize("listed, status, shown", [
    ("my/bad\n", 0, "1 passed, 1 xfailed in"),
    ("\ufeff./my/bad \t# why\r\n", 0, "1 passed, 1 xfailed in"),
    ("WLD-1\nsoak/short\n", 0, "1 passed, 1 xfailed in"),
    ("TRN-1\n", 1, "1 failed, 1 passed in"),
    ("my/bad\nmy/good\n", 1, "line 2: ./my/good passes"),
    ("my/bad\n\nno/such\n", 1, "line 3: no/such is no scenario"),
])
def test_known_failures_are_strict_expected_failures(user_pytest, listed, status, shown):
    configure(simulate=True, known_failures=write("known.txt", listed))
    assert shown in user_pytest(write("my.session", GOOD_AND_BAD), status=status)


def test_one_list_serves_all_batches_and_selections(user_pytest):
    configure(launch=example_relay("--fault", "transform-is-echoed"))
    write("my.session", GOOD_AND_BAD)
    shutil.copy(CAPTURES / "transform-is-echoed.pcap", "echo.pcap")
    options = ["--relaycheck-known-failures=" + write("known.txt", "my/bad\necho.pcap\n"), "-n2"]
    assert "1 passed, 1 xfailed in" in user_pytest(*options, "my.session", "echo.pcap", "-k", "not bad")


def test_no_list_makes_a_run_pass_in_which_nothing_did(user_pytest):
    configure(simulate=True, known_failures=write("known.txt", "my/bad"))
    assert "no case passed" in user_pytest(write("my.session", GOOD_AND_BAD) + "::bad", status=1)


def test_a_known_failure_that_keeps_other_cases_from_being_played_fails(user_pytest):
    relay = shlex.join(quirky_command("crashes-on-transform")) + " --port {port}"
    configure(launch=relay, known_failures=write("known.txt", "FRM-9"))
    selectors = ["basics/1-handshake", "basics/2-transform/in-full", "transforms/position"]
    output = user_pytest(*(f"relaycheck::{selector}" for selector in selectors), status=1)
    assert "a known failure kept cases" in output
    assert re.search(r"^1 passed, \d+ skipped, 1 xfailed, 1 error in", output, re.MULTILINE)


def test_a_launched_relay_has_its_own_start_up_limit(user_pytest, join_script):
    configure(launch="sleep 60 # {port}", startup_seconds=0.125)
    assert "0.125 s" in user_pytest(join_script, status=1)


def test_a_missing_list_is_one_error(user_pytest, join_script):
    configure(simulate=True, known_failures="nowhere.txt")
    assert "nowhere.txt: No such file" in user_pytest(join_script, status=1)


@needs_pytest_9
@pytest.mark.parametrize("spell", [json.dumps, lambda value: json.dumps(str(value))], ids=["typed", "string"])
def test_toml_values_have_their_own_type_or_are_strings(user_pytest, spell):
    settings = {"simulate": True, "strict": True, "one_address": False, "allow_remote": False, "jobs": 2,
                "max_players": 16, "patience": 1.5, "known_failures": write("known.txt", "my/bad"),
                "profile": write("own.profile", ""), "binary": logging_program()}
    lines = [f"relaycheck_{key} = {spell(value)}\n" for key, value in settings.items()]
    write("pyproject.toml", "[tool.pytest]\nstrict = true\n" + "".join(lines))
    output = user_pytest("-Werror", write("my.session", GOOD_AND_BAD), program=PYTEST_9_PYTHON)
    assert "1 passed, 1 xfailed in" in output
    expected = f"run --simulate --max-players 16 --profile {Path.cwd()}/own.profile --strict --patience 1.5"
    assert f"{expected} --jobs 2 --junit " in Path("calls").read_text()


@needs_pytest_9
@pytest.mark.parametrize("key, value", [("max_players", "[16]"), ("launch", "true"), ("strict", '"very"')])
def test_a_toml_value_of_a_wrong_type_is_a_usage_error(user_pytest, key, value):
    write("pyproject.toml", f"[tool.pytest]\nrelaycheck_{key} = {value}\n")
    assert f"relaycheck_{key} takes " in user_pytest(SIMULATE, program=PYTEST_9_PYTHON, status=4)


def test_a_missing_program_is_a_usage_error(user_pytest):
    assert "cannot find the program" in user_pytest(SIMULATE, status=4, RELAYCHECK="", PATH=os.devnull)
