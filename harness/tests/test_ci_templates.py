"""Runs the commands of the GitHub action and the GitLab template, in a made-up relay's checkout."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml
from support import BINARY, BROKEN, ENVIRONMENT, HANG_SECONDS, HELD, ROOT, UNTESTED, mock_relay, write

from proof.suite import python_relay

ACTION = ROOT / "ci" / "github" / "action.yml"
TEMPLATE = ROOT / "ci" / "gitlab" / "relaycheck.yml"
FAULTY = python_relay("--fault", "self-hit-passes")[-1]


@pytest.fixture(autouse=True)
def with_submodule(in_empty_directory):
    shutil.copytree(ROOT / "ci", "relaycheck/ci")


def shell(commands, variables, status):
    variables = {**ENVIRONMENT, "RELAYCHECK": str(BINARY), **variables}
    ended = subprocess.run(["bash", "-eo", "pipefail", "-c", commands], env=variables, capture_output=True,
                           text=True, timeout=HANG_SECONDS)
    assert ended.returncode == status, ended.stdout + ended.stderr
    return ended.stdout


def run_action(status, **given):
    action = yaml.safe_load(ACTION.read_text())
    inputs = {name: given.get(name.replace("-", "_"), spec.get("default"))
              for name, spec in action["inputs"].items()}
    step = action["runs"]["steps"][0]
    variables = {name: inputs[re.fullmatch(r"\$\{\{ inputs\.(\S+) \}\}", value)[1]]
                 for name, value in step["env"].items()}
    variables |= {"GITHUB_ACTION_PATH": "relaycheck/ci/github", "GITHUB_STEP_SUMMARY": "summary.md"}
    return shell(step["run"], variables, status)


def workflow_commands(log):
    """As the runner reads them: after any indentation, and not between stop-commands and its token."""
    log = re.sub(r"(?ms)^::stop-commands::(\w+)$.*?^::\1::$", "", log)
    return [line for line in log.splitlines() if line.lstrip().startswith("::")]


def test_the_action_annotates_a_failure_and_keeps_the_reports():
    log = run_action(BROKEN, launch=FAULTY, max_players="16", options="--quick\nCMB-5")
    [annotation] = workflow_commands(log)
    assert annotation.startswith("::error title=CMB-5::") and "%0Arerun: " in annotation
    assert Path("summary.md").read_text().startswith("## relaycheck: FAIL")
    assert "CMB-5" in Path("relaycheck-reports/report.html").read_text()
    assert list(Path("relaycheck-reports/captures").iterdir())


def test_the_action_keeps_no_report_of_an_earlier_job():
    Path("relaycheck-reports").mkdir()
    for name in "report.json", "junit.xml", "report.html":
        write(f"relaycheck-reports/{name}", "old")
    run_action(UNTESTED, launch="false {port}")
    assert not list(Path("relaycheck-reports").glob("*.*"))


def test_the_action_takes_known_failures_and_shards():
    known = write("known.txt", "CMB-5\n")
    log = run_action(HELD, launch=FAULTY, options="basics CMB-5", shard="1/2", known_failures=known)
    assert workflow_commands(log) == [] and "known" in Path("summary.md").read_text()


def test_a_relay_cannot_command_the_workflow_or_mark_up_the_summary(join_script):
    launch = "echo '::add-mask::x'; echo '</pre><h1>'; exec " + mock_relay("hostile_output")
    log = run_action(BROKEN, launch=launch, options=join_script)
    assert "::add-mask::x" in log
    [annotation] = workflow_commands(log)
    assert annotation.startswith("::error title=FRM-7,file=join.session,line=4::")
    summary = Path("summary.md").read_text()
    assert "<h1>" not in summary and "<x " not in summary and "\x1b" not in summary


@pytest.mark.parametrize("asked, played", [({}, ["basics/1-handshake", "basics/8-handover"]),
                                           ({"RELAYCHECK_SHARD": "parallel"}, ["basics/8-handover"]),
                                           ({"RELAYCHECK_SHARD": "1/2"}, ["basics/1-handshake"])])
def test_the_gitlab_job_plays_a_shard_only_when_asked(asked, played):
    job = yaml.safe_load(TEMPLATE.read_text())[".relaycheck"]
    variables = {**job["variables"], "RELAYCHECK_LAUNCH": python_relay()[-1], "CI_NODE_INDEX": "2",
                 "CI_NODE_TOTAL": "2", "RELAYCHECK_OPTIONS": "basics/1-* basics/8-*", **asked}
    shell("\n".join(job["script"]), variables, HELD)
    report = json.loads(Path("relaycheck-reports/report.json").read_text())
    assert [case["name"] for case in report["scenarios"]] == played
    shell("test -s " + job["artifacts"]["reports"]["junit"], variables, HELD)


@pytest.mark.parametrize("command", [
    "git init -q && mkdir -p .github/workflows && actionlint relaycheck/ci/github/example.yml",
    "check-jsonschema --builtin-schema vendor.github-actions relaycheck/ci/github/action.yml",
    "check-jsonschema --builtin-schema vendor.gitlab-ci relaycheck/ci/gitlab/relaycheck.yml"])
def test_the_linters_accept_the_templates(command):
    linter = "actionlint" if "actionlint" in command else "check-jsonschema"
    if shutil.which(linter) is None:
        pytest.skip(f"{linter} is not installed")
    shell(command, {}, HELD)
