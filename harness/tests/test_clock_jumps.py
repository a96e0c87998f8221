"""A wrong timestamp, or a clock that steps, gets a note and causes no finding."""

import json
from pathlib import Path

import pcaps
import pytest
from support import BROKEN, HELD, ROOT, relaycheck, write

HOUR = 3600
SHIFTS = {
    "one late": lambda number, at: HOUR * (number == at),
    "one early": lambda number, at: -HOUR * (number == at),
    "a step forward": lambda number, at: HOUR * (number >= at),
    "a step back": lambda number, at: -HOUR * (number >= at),
    "three late": lambda number, at: HOUR * (at <= number < at + 3),
}


def audit(content, status=HELD):
    relaycheck("audit", write("capture", content), "--json", "audit.json", status=status)
    report = json.loads(Path("audit.json").read_text())
    return [finding["rule"] for finding in report["findings"]], " ".join(report["notes"])


@pytest.mark.parametrize("shift", SHIFTS)
def test_a_busy_pcap_stays_clean(shift):
    packets = pcaps.read(ROOT / "corpus" / "captures" / "bots-on-reference.pcap")
    at = len(packets) // 2
    rules, notes = audit(pcaps.pcap([(time + 10**6 * SHIFTS[shift](number, at), ip)
                                     for number, (time, ip) in enumerate(packets)]))
    assert rules == [] and "clock" in notes
    relaycheck("replay", "capture", "--simulate")


def quiet_capture(times, server_times=None):
    """Two players, a transform and its copy, at the given times."""
    server_times = server_times or times
    hello = {"type": "hello", "protocolVersion": 2}
    move = {"type": "transform", "x": 0, "y": 0, "z": 0, "angleZ": 0, "cellId": "000000A1"}
    steps = []
    for connection in (0, 1):
        host = {"worldStateHostPlayerId": 1}
        welcome = {"type": "welcome", "playerId": connection + 1, **(host if connection else {})}
        steps += [(connection, "open", None), (connection, "receive", welcome),
                  (connection, "send", hello), (connection, "receive", {"type": "sessionReady", **host})]
    steps += [(0, "send", move), (1, "receive", {**move, "playerId": 1})]
    lines = [{"format": "relaycheck-capture", "version": 1, "epoch": 1798200000}]
    for time, server_time, (connection, kind, packet) in zip(times, server_times, steps, strict=True):
        stamp = {"serverTime": 1798200000 + server_time} if kind == "receive" else {}
        data = json.dumps({**packet, **stamp}) + "\n" if packet else "192.0.2.7"
        lines.append({"t": time, "c": connection, "event": kind, "data": data})
    return "".join(json.dumps(line) + "\n" for line in lines)


TRUE_TIMES = [2 * HOUR + number / 100 for number in range(10)]


@pytest.mark.parametrize("at", range(10))
def test_one_late_timestamp_in_a_quiet_capture_blames_nobody(at):
    times = [time + HOUR * (number == at) for number, time in enumerate(TRUE_TIMES)]
    rules, notes = audit(quiet_capture(times, TRUE_TIMES))
    assert rules == [] and "clock" in notes


def test_a_true_silence_is_still_judged():
    rules, notes = audit(quiet_capture(TRUE_TIMES[:8] + [time + 70 for time in TRUE_TIMES[8:]]), BROKEN)
    assert set(rules) == {"LIM-2"} and "clock" not in notes
