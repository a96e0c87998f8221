"""The ways to launch a relay, and what is shown of its output."""

import os
import re
import shlex
import socket
import sys
from pathlib import Path

import pytest
from proof.captures import free_port
from support import (BINARY, BROKEN, ROOT, UNTESTED, finish, mock_relay, relaycheck, run, start, verdicts,
                     write)

SERVE = f"{shlex.quote(str(BINARY))} serve"


def recipe(word):
    """The --launch command in the manual that has the word."""
    commands = re.findall(r"--launch '([^']*)'", (ROOT / "docs" / "running.md").read_text("utf-8"))
    return next(command for command in commands if word in command)


@pytest.mark.parametrize(
    "word, find_port", [("PORT=", "$PORT"), ("relay.conf", '$(sed -n "s/^port = //p" "$2")')]
)
def test_the_manuals_recipes_work(word, find_port):
    write("relay.conf.in", "port = @PORT@\n")
    Path(write("my-relay", f"#!/bin/sh\nexec {SERVE} --port {find_port}\n")).chmod(0o755)
    assert set(verdicts(run("--launch", recipe(word), "basics")[1])) == {"pass"}


def test_a_fixed_port_has_one_relay_at_a_time():
    port = free_port()
    launch = f"echo >> starts; setsid {SERVE} --port {port}"
    _, report = run("--launch", launch, "--launch-port", port, "--jobs", 4, "--quick", "authority")
    assert "pass" in verdicts(report)
    assert len(Path("starts").read_text()) > 1
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", port))


def test_a_fixed_port_that_is_taken_is_refused(served):
    outcome = relaycheck("run", "--launch", "touch started", "--launch-port", served.port, status=UNTESTED)
    assert "already listens" in outcome.stderr
    assert not Path("started").exists()


def test_a_command_gets_its_start_up_limit_and_then_time_to_clean_up():
    launch = "trap 'touch cleaned' TERM; sleep 100 & wait # {port}"
    outcome = relaycheck("run", "--launch", launch, "--startup-seconds", 0.5, status=UNTESTED)
    assert "within 0.5 s" in outcome.stderr
    assert Path("cleaned").exists()


def test_a_command_is_in_the_runners_session_but_has_no_terminal():
    launch = "cut -d ' ' -f 6,7 /proc/self/stat >seen; exit 1 # {port}"
    outer, inner = os.openpty()
    # A session's leader takes the first terminal that it opens.
    runner = start("run", "--launch", launch, start_new_session=True,
                   preexec_fn=lambda: os.close(os.open(os.ttyname(inner), os.O_RDWR)))
    assert finish(runner).status == UNTESTED
    os.close(outer)
    os.close(inner)
    assert Path("seen").read_text().split() == [str(runner.pid), "0"]


CRASHING_RELAY = """
import json, os, socket, sys, time, uuid
listener = socket.create_server(("127.0.0.1", int(sys.argv[1])))
print("banner", flush=True)
for player in range(1, 1000):
    with listener.accept()[0] as client, client.makefile("rb") as lines:
        client.sendall(b'{"type":"welcome","playerId":%d}\\n' % player)
        for line in lines:
            if b"hello" in line:
                client.sendall(b'{"type":"sessionReady","playerId":%d,"worldStateHostPlayerId":%d}\\n'
                               % (player, player))
                continue
            kind = json.loads(line)["type"]
            print("got", kind)
            print(f"{time.time()} Exception in {uuid.uuid4()} at {hex(id(line))}")
            print(f"\\tat Relay.read(Relay.java:{len(kind)})")
            print("\\tat Relay.loop(Relay.java:90)\\n" * 200, end="", flush=True)
            os._exit(1)
"""


def test_each_different_crash_has_one_block_with_its_own_output():
    launch = f"{shlex.quote(sys.executable)} {write('relay.py', CRASHING_RELAY)} {{port}}"
    scripts = [
        write(f"{kind}.session", f'title Sends\nrules FRM-9\njoin alice\nalice > {{"type":"{kind}"}}\n')
        for kind in ("one", "three", "two")
    ]
    outcome, report = run("--jobs", 1, "--launch", launch, "--html", "report.html", *scripts, status=BROKEN)
    blocks = {found["output"].split("\n")[0]: len(found["scenarios"]) for found in report["findings"]}
    assert blocks == {"got one": 2, "got three": 1}
    page = Path("report.html").read_text("utf-8")
    assert page.count('<article class="card') == 2
    for shown in outcome.stdout, page:
        assert shown.count("Exception in") == shown.count("the middle is left out") == 2


def test_the_rerun_command_keeps_the_launch_options(join_script):
    port = free_port()
    options = ["--launch-port", port, "--startup-seconds", 99]
    _, report = run("--launch", mock_relay("crashes"), *options, join_script, status=BROKEN)
    assert f"--launch-port {port} --startup-seconds 99" in report["findings"][0]["rerun"]
