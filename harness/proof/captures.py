"""Captures of bots, taken with tcpdump, which needs root: audited, and then replayed."""

from __future__ import annotations

import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from proof import bots
from proof.suite import CAPACITY, python_relay, python_relay_command, relaycheck
from proof.trials import Trial, judge_legal
from pyrelay.faults import FAULTS

LEGAL: dict[str, list[str]] = {
    "plain": [], "ticking": ["--switch", "tick", "--switch", "jitter", "--switch", "odd-writes"],
    "catching-up": ["--mix", "2"]}
FAULTY = ["weather-goes-to-first-player", "hit-is-broadcast", "successor-is-not-told",
          "transform-is-echoed", "hits-ignore-distance", "range-is-a-square"]


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as holder:
        return int(holder.getsockname()[1])


@contextmanager
def running(command: Sequence[str], port: int = 0) -> Iterator[subprocess.Popen[bytes]]:
    """Runs a server, once it takes connections on `port` or, with none, says that it listens."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
        try:
            while port and process.poll() is None:
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.02)
            while not port and process.stdout and b"listening" not in (line := process.stdout.readline()):
                if not line:
                    raise RuntimeError(f"{command[0]} did not start")
            yield process
        finally:
            process.send_signal(signal.SIGTERM)


def capture(relay: Sequence[str], path: Path, play: Callable[[int], None] = bots.play) -> None:
    """`play` gets the relay's port."""
    port = free_port()
    tcpdump = ["tcpdump", "-i", "lo", "-B", "32768", "-Z", "root", "-U", "-w", str(path), f"tcp port {port}"]
    with running([*relay, "--port", str(port)], port), running(tcpdump):
        play(port)
        # tcpdump gets packets from the kernel once a second.
        time.sleep(1.2)


def try_capture(name: str) -> Trial:
    """`name` is one of LEGAL, or a fault."""
    options = LEGAL.get(name, ["--fault", name])
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "bots.pcap")
        capture(python_relay_command(*options), path)
        audit = relaycheck("audit", [str(path), "--max-players", CAPACITY])
        on_legal = relaycheck("replay", [str(path), *python_relay("--switch", "scattered-ids")])
        trial = judge_legal(name, on_legal, set())
        if name in LEGAL:
            clean = not audit.rules() and audit.status == 0
            return trial if clean else Trial(name, "the audit is not clean", "", audit)
        on_faulty = relaycheck("replay", [str(path), *python_relay(*options)])
    rule = FAULTS[name].rule
    remark = f"audit {' '.join(sorted(audit.rules()))}; replay {' '.join(sorted(on_faulty.rules()))}"
    if rule not in audit.rules():
        return Trial(name, f"the audit does not name {rule}", remark, audit)
    if on_faulty.status != 1:
        return Trial(name, "the replay passes on the faulty relay", remark, on_faulty)
    return Trial(name, trial.problem, remark, on_legal)


if __name__ == "__main__":
    capture(sys.argv[4:], Path(sys.argv[1]),
            lambda port: bots.play(port, int(sys.argv[2]), float(sys.argv[3])))
