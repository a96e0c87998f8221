"""No command loses a file of the user's, and what it writes is whole."""

import gzip
import json
import os
import resource
import shlex
import signal
import socket
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from support import (BINARY, BROKEN, ENVIRONMENT, HANG_SECONDS, HELD, UNTESTED, broken_rules, finish,
                     mock_relay, relaycheck, run, start, write)

from proof.suite import python_relay

HEADER = '{"format":"relaycheck-capture","version":1,"epoch":1700000000}\n'
CAPTURE = HEADER + "".join(json.dumps({"t": 0, "c": 0, **event}) + "\n" for event in [
    {"event": "open"}, {"event": "send", "data": '{"type":"hello"}\n'}])
SCRIPT = "join alice\n"
RUN = ["run", "--simulate", "basics/8-handover"]
REPORTS = ["--json", "r.json", "--junit", "r.xml", "--html", "r.html", "--summary", "r.md"]
SELF_HIT = python_relay("--fault", "self-hit-passes")
MUTE = ["--launch", mock_relay("junk_lines")]


def files():
    return {str(path): path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize("command, cause", [
    ("audit a.jsonl --json a.jsonl", "an input"),
    ("audit a.jsonl --html soft", "an input"),
    ("audit a.jsonl --json hard", "an input"),
    ("audit a.jsonl --profile profile --json ./profile", "an input"),
    ("replay --simulate --json a.jsonl b.jsonl", "a capture"),
    ("replay --simulate . --junit b.jsonl", "an input"),
    ("replay a.jsonl --script my.session", "a file that exists"),
    ("run --simulate my.session --json my.session", "an input"),
    ("run --simulate my.session other.session --shard 1/2 --json other.session", "an input"),
    ("run --simulate my.session --write-known-failures my.session", "an input"),
    ("run --simulate my.session --known-failures known --summary known", "an input"),
    ("run --simulate my.session --json other.session", "a script"),
    ("run --simulate my.session --json unnamed", "a script"),
    ("run --simulate my.session --json pcap", "a capture"),
    ("run --simulate my.session --json pcapng", "a capture"),
    ("run --simulate my.session --json gzip", "a gzip file"),
    ("run --simulate my.session --json new --junit ./new", "the output of"),
    ("run --simulate my.session --json new --junit dangling", "the output of"),
    ("run --simulate my.session --save . --json my.jsonl", "the output of"),
    ("run --simulate b.session --save .", "a capture"),
    ("explore --simulate --profile profile --json profile", "an input"),
    ("explore --simulate --json a.jsonl", "a capture"),
    ("compare old.json --html old.json", "an input"),
    ("compare old.json --html my.session", "a script"),
    ("record --listen 127.0.0.1:{port} --connect 127.0.0.2:{port} --force --out my.session", "a script"),
])
def test_an_output_replaces_nothing_that_would_be_missed(command, cause):
    for name in "a.jsonl", "b.jsonl":
        write(name, CAPTURE)
    for name in "my.session", "other.session", "b.session", "unnamed":
        write(name, SCRIPT)
    os.symlink("a.jsonl", "soft")
    os.link("a.jsonl", "hard")
    os.symlink("new", "dangling")
    write("profile", "max-players = 4\n")
    write("known", "CMB-5\n")
    write("old.json", "{}")
    write("pcap", bytes.fromhex("d4c3b2a1"))
    write("pcapng", bytes.fromhex("0a0d0d0a"))
    write("gzip", gzip.compress(CAPTURE.encode()))
    before = files()
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    outcome = relaycheck(*command.format(port=port).split(), status=UNTESTED)
    assert f"would replace {cause}" in outcome.stderr and outcome.stdout == ""
    assert files() == before


def test_a_report_replaces_the_last_through_a_link_and_keeps_its_mode():
    relaycheck(*RUN, "--json", "a/b/old.json")
    os.chmod("a/b/old.json", 0o640)
    os.symlink("a/b/old.json", "latest")
    relaycheck(*RUN, "--strict", "--json", "latest")
    assert Path("latest").is_symlink() and json.loads(Path("a/b/old.json").read_text())["strict"]
    assert os.stat("latest").st_mode & 0o777 == 0o640 and os.listdir("a/b") == ["old.json"]


def test_a_report_goes_to_a_stream_or_an_open_descriptor():
    assert '"findings"' in relaycheck(*RUN, "--json", "/dev/stdout", "--junit", "/dev/stdout").stdout
    with open("log", "w") as log, open("held", "w+") as held:
        process = start(*RUN, "--junit", "/dev/stdout", "--json", f"/dev/fd/{held.fileno()}", stdout=log,
                        pass_fds=[held.fileno()])
        assert finish(process).status == HELD and json.load(held)["verdict"] == "pass"
    assert Path("log").read_text().index("PASS") < Path("log").read_text().index("<?xml")
    os.mkfifo("pipe")
    process = start(*RUN, "--json", "pipe")
    assert json.loads(Path("pipe").read_text())["verdict"] == "pass" and finish(process).status == HELD


@pytest.mark.parametrize("option", ["--json", "--save", "--write-known-failures"])
def test_a_path_that_cannot_be_written_shows_before_the_relay_starts(option):
    write("file", "")
    outcome = relaycheck("run", "--launch", "touch started # {port}", option, "file/x", status=UNTESTED)
    assert "file/x" in outcome.stderr and not Path("started").exists()


def test_a_failed_launch_or_write_leaves_the_old_reports():
    relaycheck(*RUN, *REPORTS)
    before = files()
    relaycheck("run", "--launch", "false {port}", *REPORTS, "--write-known-failures", "new", status=UNTESTED)
    assert files() == before
    process = start(*RUN, *REPORTS, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (64, 64)))
    assert finish(process).status == UNTESTED and files() == before


def test_saved_captures_have_visible_names_of_their_own():
    Path("a").mkdir()
    scripts = [write(name, SCRIPT) for name in ("./a/b.session", "./a_b.session", "./.c.session")]
    for _ in range(2):
        run(*MUTE, "--save", "x/y", *scripts, status=BROKEN)
        assert sorted(os.listdir("x/y")) == ["a_b.jsonl", "a_b_2.jsonl", "c.jsonl"]


@pytest.mark.parametrize("interrupt, relay, status", [
    (signal.SIGINT, python_relay(), UNTESTED), (signal.SIGTERM, SELF_HIT, BROKEN)])
def test_an_interrupted_run_reports_what_it_had_found(interrupt, relay, status):
    """With one job the cases run in order, and the relay's second start is for the last."""
    write("last.session", "fresh\n" + SCRIPT)
    write("known", "# kept\n")
    os.mkfifo("second-start")
    wrapper = "if test -e started; then echo >second-start; sleep 100; fi; touch started; exec "
    write("hit.session", 'rules CMB-5\njoin alice\n'
          'alice > {"type":"combatHit","targetPlayerId":$alice,"sequence":1,"damage":1}\n')
    process = start("run", *relay[:-1], wrapper + relay[-1], "--jobs", 1, *REPORTS, "--write-known-failures",
                    "known", "hit.session", "last.session")
    Path("second-start").read_text()
    process.send_signal(interrupt)
    outcome = finish(process)
    report = json.loads(Path("r.json").read_text())
    assert outcome.status == status and report["partial"] and report["scenarios"][1]["verdict"] == "skip"
    assert broken_rules(report) == (["CMB-5"] if status == BROKEN else [])
    for text in outcome.stdout, *(Path(name).read_text() for name in ("r.xml", "r.html", "r.md")):
        assert "partial, since it was interrupted" in text
    assert ElementTree.parse("r.xml").find(".//testcase[@name='verdict']/*").tag in ("error", "failure")
    assert Path("known").read_text() == "# kept\n"


def test_an_audit_that_is_interrupted_at_once_keeps_the_old_report():
    """The profile is read before the capture, so a pipe in its place tells when to interrupt."""
    write("a.jsonl", CAPTURE)
    write("r.json", "old")
    os.mkfifo("profile")
    process = start("audit", "a.jsonl", "--profile", "profile", "--json", "r.json")
    with open("profile", "w"):
        process.send_signal(signal.SIGINT)
    assert finish(process).status == UNTESTED and Path("r.json").read_text() == "old"


def test_an_interrupted_audit_reports_the_part_that_it_judged():
    write("long.jsonl", CAPTURE + '{"t":0,"event":"settled"}\n' * 2_000_000)
    process = start("audit", "long.jsonl", "--json", "r.json")
    while process.poll() is None and int(Path(f"/proc/{process.pid}/io").read_text().split()[1]) < 1_000_000:
        continue
    process.terminate()
    assert finish(process).status == UNTESTED and json.loads(Path("r.json").read_text())["partial"]


def test_an_interrupted_exploration_is_no_pass():
    """Every session that wants a fresh relay starts one, so some have ended by the third start."""
    os.mkfifo("third-start")
    wrapper = "echo >>starts; if test $(wc -l <starts) = 3; then echo >third-start; fi; exec "
    relay = f"{wrapper}{shlex.quote(str(BINARY))} serve --port {{port}}"
    process = start("explore", "--launch", relay, "--seed", 1, "--jobs", 1, "--json", "r.json")
    Path("third-start").read_text()
    process.terminate()
    assert finish(process).status == UNTESTED and json.loads(Path("r.json").read_text())["partial"]


def test_explore_cannot_test_if_it_cannot_write_a_finding():
    write("relaycheck-findings", "")
    outcome = relaycheck("explore", *SELF_HIT, "--seed", 1, "--jobs", 2, "--json", "r.json", status=UNTESTED)
    assert "cannot write the finding" in outcome.stderr and json.loads(Path("r.json").read_text())["partial"]


def test_the_report_of_explore_does_not_replace_its_finding():
    options = ["--seed", 1, "--jobs", 2, "--max-findings", 1, "--out", ".", "--json", "CMB-5.session"]
    assert "would replace a script" in relaycheck("explore", *SELF_HIT, *options, status=UNTESTED).stderr
    assert "combatHit" in relaycheck("run", *SELF_HIT, "CMB-5.session", status=BROKEN).stdout


def test_a_relay_that_fails_to_start_commands_nothing():
    printed = "::error::a\n \u00a0::add-mask::b\nc ##[error]d\r::warning::e\x1b[2J\n"
    command = shlex.join([sys.executable, "-c", f"print({printed!a})"]) + "; false {port}"
    output = relaycheck("run", "--annotations", "--launch", command, status=UNTESTED).output
    assert "add-mask" in output and "##[" not in output and "\x1b" not in output
    assert not any(line.lstrip().startswith("::") for line in output.splitlines())


def test_a_relay_cannot_reach_the_terminal():
    ours, theirs = os.openpty()
    command = shlex.join([str(BINARY), "run", "--launch", "echo >/dev/tty && touch reached; false {port}"])
    subprocess.run(["setsid", "--ctty", "--wait", "sh", "-c", f"echo >/dev/tty && touch began; {command}"],
                   stdin=theirs, capture_output=True, env=ENVIRONMENT, timeout=HANG_SECONDS)
    os.close(ours)
    os.close(theirs)
    assert os.listdir() == ["began"]


@pytest.mark.parametrize("closed, status", [([0], HELD), ([2], HELD), ([1], UNTESTED), ([0, 1, 2], UNTESTED)])
def test_nothing_takes_the_place_of_a_closed_descriptor(closed, status):
    process = start("run", "basics/8-handover", "--json", "r.json",
                    preexec_fn=lambda: [os.close(number) for number in closed])
    assert finish(process).status == status and json.loads(Path("r.json").read_text())["verdict"] == "pass"


@pytest.mark.parametrize("count, last", [(10, "unknown-9"), (12, "3 more errors are left out")])
def test_annotations_stay_within_what_github_keeps(count, last):
    write("known", "".join(f"unknown-{number}\n" for number in range(count)))
    log = relaycheck(*RUN, "--annotations", "--known-failures", "known", status=BROKEN).stdout
    errors = [line for line in log.splitlines() if line.startswith("::error")]
    assert len(errors) == 10 and last in errors[-1]
