"""A relay that stops answering breaks FRM-9 only if a second look confirms it."""

import contextlib
import socket
import subprocess
import time
from pathlib import Path

from support import BROKEN, HANG_SECONDS, broken_rules, quirky_command, quirky_relay, run, verdicts, write

SCRIPT = """title The relay serves on after a packet of unknown type
rules WLD-1
join alice bob
alice > {"type":"chat"}
alice > {"type":"worldState","gameHour":12,"gameDaysPassed":$n}
bob < $sent
"""


@contextlib.contextmanager
def running(fault):
    """The options that connect to a relay which the runner cannot restart."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with subprocess.Popen([*quirky_command(fault), "--port", str(port)]) as relay:
        try:
            give_up = time.monotonic() + HANG_SECONDS
            while not is_listening(port):
                assert relay.poll() is None and time.monotonic() < give_up
                time.sleep(0.05)
            yield ["--connect", f"127.0.0.1:{port}"]
        finally:
            relay.kill()


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def test_a_hang_that_does_not_come_back_on_a_new_relay_is_no_finding():
    _, report = run(*quirky_relay("hangs-once"), write("chat.session", SCRIPT))
    assert verdicts(report) == ["pass"] and Path("done").exists()


def test_a_hang_that_comes_back_is_a_finding():
    _, report = run(*quirky_relay("hangs"), write("chat.session", SCRIPT), status=BROKEN)
    assert broken_rules(report) == ["FRM-9"]


def test_a_running_relay_that_answers_the_longer_probe_is_tried_again():
    with running("pauses-once") as target:
        _, report = run(*target, write("chat.session", SCRIPT))
    assert verdicts(report) == ["pass"] and Path("done").exists()


def test_a_running_relay_that_stays_silent_is_a_finding():
    with running("hangs") as target:
        _, report = run(*target, write("chat.session", SCRIPT), status=BROKEN)
    assert broken_rules(report) == ["FRM-9"]


def test_a_longer_deadline_lengthens_the_wait_for_a_close():
    script = write("timeout.session", "rules LIM-1\nopen alice\nalice closed within handshake-1s\n")
    run("--simulate", script, status=BROKEN)
    _, report = run("--simulate", "--patience", 2, script)
    assert verdicts(report) == ["pass"]
