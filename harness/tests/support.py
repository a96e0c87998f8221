"""Runs the program under test, and finds what the tests need."""

import json
import os
import re
import shlex
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BINARY = Path(os.environ.get("RELAYCHECK", ROOT / "build-test" / "relaycheck")).resolve()
RULES_PAGE = ROOT / "docs" / "rules.md"
RULE_LEVELS = dict(re.findall(r"^\| ([A-Z]+-\d+) \| (\w+) \|", RULES_PAGE.read_text("utf-8"), re.MULTILINE))
EXTENSION_TOPICS = ("AUT", "MOV", "PST", "HIT", "GAM")
RELAY_RULES = {rule: level for rule, level in RULE_LEVELS.items()
               if rule[:3] not in ("CLN", "MSG", *EXTENSION_TOPICS)}
HELD, BROKEN, UNTESTED = 0, 1, 2
GENERATED_KINDS = ["backpressure", "wear", "crowds", "time", "pairs", "instant"]
# Sanitizers exit with 1 by default, which would pass for a broken rule.
SANITIZER_STATUS = 99
# Only keeps a hang from blocking the suite; nothing is timed against it.
HANG_SECONDS = 180

ENVIRONMENT = {
    **os.environ,
    # The default quarantine and depth of stacks cost much time in the long cases.
    "ASAN_OPTIONS": f"exitcode={SANITIZER_STATUS}:quarantine_size_mb=32:malloc_context_size=5",
    "UBSAN_OPTIONS": f"exitcode={SANITIZER_STATUS}:print_stacktrace=1",
}


@dataclass
class Outcome:
    status: int
    stdout: str
    stderr: str

    @property
    def output(self):
        return self.stdout + self.stderr

    def json_lines(self):
        return [json.loads(line) for line in self.stdout.splitlines()]


def start(*arguments, **options):
    streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([BINARY, *map(str, arguments)], **{"env": ENVIRONMENT, **streams, **options})


def finish(process, stdin=None):
    try:
        streams = process.communicate(stdin, timeout=HANG_SECONDS)
    finally:
        process.kill()
    outcome = Outcome(process.returncode, *((s or b"").decode(errors="backslashreplace") for s in streams))
    assert outcome.status != SANITIZER_STATUS and "Sanitizer" not in outcome.output, outcome.output
    return outcome


def relaycheck(*arguments, status=HELD, stdin=b""):
    """Runs to the end and checks the exit status, unless that is None."""
    outcome = finish(start(*arguments), stdin)
    assert status in (None, outcome.status), f"exit status {outcome.status}\n{outcome.output}"
    return outcome


def run(*arguments, status=HELD):
    """`relaycheck run`: its outcome and its JSON report."""
    report = Path("report.json")
    report.unlink(missing_ok=True)
    outcome = relaycheck("run", "--json", report, *arguments, status=status)
    return outcome, json.loads(report.read_text(encoding="utf-8"))


def write(name, content):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


def mock_relay(behaviour, *arguments):
    """The value of --launch for one of mock_relay.py's behaviours."""
    script = Path(__file__).with_name("mock_relay.py")
    return shlex.join([sys.executable, str(script), behaviour, *map(str, arguments)]) + " --port {port}"


def quirky_command(fault):
    return [sys.executable, str(Path(__file__).with_name("quirky_relay.py")), "--fault", fault]


def quirky_relay(fault, *arguments):
    """The options that launch quirky_relay.py."""
    command = shlex.join([*quirky_command(fault), *arguments])
    return ["--max-players", 16, "--launch", command + " --port {port}"]


def broken_rules(report):
    return [finding["rule"] for finding in report["findings"]]


def verdicts(report):
    return [scenario["verdict"] for scenario in report["scenarios"]]
