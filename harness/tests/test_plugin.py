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

from support import BINARY, ENVIRONMENT, HANG_SECONDS, ROOT, RULE_LEVELS, mock_relay, relaycheck, run, write

CAPTURES = ROOT / "corpus" / "captures"
SIMULATE = "--relaycheck-simulate"
TWO_CASES = "rules SES-2\ncase one who=alice\ncase two who=bob\njoin $who\n"


def python(*arguments, cwd=None, **environment):
    return subprocess.run(
        [sys.executable, *map(str, arguments)], env={**ENVIRONMENT, "PYTEST_ADDOPTS": "", **environment},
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
    Path("logged").write_text(f'#!/bin/sh\necho "$@" >>calls\nexec {shlex.quote(str(BINARY))} "$@"\n')
    Path("logged").chmod(0o755)
    configure(launch="false {port}", binary="./logged")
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


def test_a_skip_has_its_reason_and_paths_start_from_the_ini_file(user_pytest):
    configure(simulate=True, profile="small.profile")
    write("small.profile", "max-players = 1\n")
    Path("scripts").mkdir()
    write("scripts/pair.session", "join alice bob\n")
    output = user_pytest("pair.session", cwd="scripts", RELAYCHECK="", PATH=str(BINARY.parent))
    _, report = run("--simulate", "--profile", "small.profile", "scripts/pair.session", status=None)
    assert "1 skipped in" in output and report["scenarios"][0]["reason"] in output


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


def test_a_missing_program_is_a_usage_error(user_pytest):
    assert "cannot find the program" in user_pytest(SIMULATE, status=4, RELAYCHECK="", PATH=os.devnull)
