"""What the judge leaves open reaches the reports: packets not judged, and MUSTs in doubt."""

import json
from pathlib import Path

import pcaps
from support import ROOT, relaycheck, run, write


def audit(capture):
    outcome = relaycheck("audit", capture, "--json", "audit.json")
    return outcome.stdout, json.loads(Path("audit.json").read_text())


def test_an_audit_counts_what_gaps_hide():
    packets = pcaps.read(ROOT / "corpus" / "captures" / "bots-on-reference.pcap")
    kept = [packet for number, packet in enumerate(packets) if number % 10 != 9]
    shown, report = audit(write("capture", pcaps.pcap(kept)))
    counts = {entry["reason"]: entry["packets"] for entry in report["not_judged"]}
    assert f"{sum(counts.values())} packets not judged" in shown and f"{counts['gap']} gap" in shown


def test_a_runs_count_is_the_sum_of_its_scenarios():
    _, report = run("--simulate", "--max-players", 16, "FRM-15", "LIM-5")
    each = [entry["packets"] for scenario in report["scenarios"] for entry in scenario["not_judged"]]
    assert sum(entry["packets"] for entry in report["not_judged"]) == sum(each) > 0


def test_an_audit_says_which_must_is_in_doubt():
    """Bob gets a transform from another interior. His second hello may have cost him his scope, or not."""
    hello = {"type": "hello", "protocolVersion": 2}
    steps = []
    for connection in (0, 1):
        own = {"playerId": connection + 1, "protocolVersion": 2, "serverTime": 1798200000}
        host = {"worldStateHostPlayerId": 1}
        steps += [(connection, "open", None),
                  (connection, "receive", {"type": "welcome", **own, **(host if connection else {})}),
                  (connection, "send", hello),
                  (connection, "receive", {"type": "sessionReady", **own, **host})]
    bobs, alices = ({"type": "transform", "x": 0, "y": 0, "z": 0, "angleZ": 0, "cellId": cell}
                    for cell in ("000000A1", "000000A2"))
    steps += [(1, "send", bobs), (0, "receive", {**bobs, "playerId": 2, "serverTime": 1798200000}),
              (1, "send", hello),
              (0, "send", alices), (1, "receive", {**alices, "playerId": 1, "serverTime": 1798200000})]
    lines = [{"format": "relaycheck-capture", "version": 1, "epoch": 1798200000},
             *({"t": number, "c": connection, "event": kind,
                "data": json.dumps(packet) + "\n" if packet else "192.0.2.7"}
               for number, (connection, kind, packet) in enumerate(steps))]
    shown, report = audit(write("capture", "".join(json.dumps(line) + "\n" for line in lines)))
    (finding,) = report["findings"]
    assert (finding["rule"], finding["in_doubt"]) == ("SES-12", "INT-3")
    assert finding["doubtful_line"] == len(lines) - 2
    assert (report["verdict"], report["in_doubt"]) == ("warn", ["INT-3"])
    assert "INT-3" in report["rules"]["untested"]
    assert "INT-3, a MUST, is in doubt" in shown and shown.endswith("a MUST is in doubt: INT-3\n")
