"""record, audit and replay."""

import json
import random
import socket
from pathlib import Path

import pcaps
import pytest
from pcap_rewrites import is_clients
from support import BROKEN, HELD, ROOT, UNTESTED, broken_rules, finish, relaycheck, run, start, write

from proof.captures import free_port
from proof.suite import python_relay

CAPTURES = ROOT / "corpus" / "captures"
CLEAN, ECHOED = CAPTURES / "bots-on-reference.pcap", CAPTURES / "transform-is-echoed.pcap"
RECORDED = CAPTURES / "bots-through-proxy.jsonl"
PACKETS = pcaps.read(CLEAN)
ETHERNET_HEADER = 14


def audit(capture, status=HELD):
    path = write("capture", capture) if isinstance(capture, bytes) else capture
    relaycheck("audit", path, "--strict", "--json", "audit.json", status=status)
    return json.loads(Path("audit.json").read_text())


def test_a_fault_is_put_to_the_relay_with_its_place():
    finding = audit(ECHOED, BROKEN)["findings"][0]
    assert (finding["rule"], finding["side"]) == ("TRN-1", "relay")
    assert finding["actual"].encode() in pcaps.read(ECHOED)[finding["line"] - 1][1]


@pytest.mark.parametrize("form", [*pcaps.LINKS, "pcapng", "overlapping"])
def test_every_form_of_pcap_gives_the_same_packets(form):
    if form == "overlapping":
        parts = [(20, None), (0, 30), (0, None)]
        content = pcaps.pcap([(time, pcaps.part_of(ip, *part) if pcaps.payload_size(ip) > 30 else ip)
                              for time, ip in PACKETS for part in parts])
    else:
        content = pcaps.pcapng(PACKETS) if form == "pcapng" else pcaps.pcap(PACKETS, form)
    transforms = sum(ip.count(b'"type": "transform"') for _, ip in PACKETS)
    assert audit(content)["packets"]["client"]["transform"] == transforms > 0


def is_mostly_cut(snap):
    """Whether, in either direction, most bytes are in segments that the snap length cuts."""
    balance, port = {True: 0, False: 0}, int.from_bytes(PACKETS[0][1][22:24], "big")
    for _, ip in PACKETS:
        is_cut = len(ip) + ETHERNET_HEADER > snap
        balance[is_clients(ip, port)] += pcaps.payload_size(ip) * (1 if is_cut else -1)
    return max(balance.values()) > 0


@pytest.mark.parametrize("seed", range(8))
def test_nobody_is_blamed_for_what_a_capture_lacks(seed):
    chance = random.Random(seed)
    audit(pcaps.pcap([packet for packet in PACKETS if chance.random() > 0.1]))
    audit(pcaps.pcap(PACKETS[chance.randrange(len(PACKETS) // 2):]))
    snap = 220 + 10 * seed
    report = audit(pcaps.pcap(PACKETS, snap=snap), UNTESTED if is_mostly_cut(snap) else HELD)
    assert report["findings"] == [] and "gaps" in " ".join(report["notes"])


def test_a_fault_shows_in_a_capture_that_starts_late():
    packets = pcaps.read(ECHOED)
    later = [(time + 20 * 10**6, ip) for time, ip in packets]
    assert "TRN-1" in broken_rules(audit(pcaps.pcap(packets[len(packets) // 3:] + later), BROKEN))


def test_our_format_reads_as_people_save_it():
    content = RECORDED.read_bytes()
    saved = b"\xef\xbb\xbf" + content.replace(b"\n", b"\r\n\r\n").rstrip()
    assert audit(saved)["packets"] == audit(content)["packets"]
    assert "cut off" in audit(content[:-9])["notes"][0]


@pytest.mark.parametrize("content, cause", [
    (b"hello\n", "no capture"), (b"", "no capture"), ("{}".encode("utf-16"), "UTF-16"),
    (b'{"format":"relaycheck-capture","version":4}\n', "newer"),
    (b'{"format":"relaycheck-capture","version":1,"epoch":0}\n{"t":0,"c":3,"event":"send"}\n', "capture:2:")])
def test_a_file_that_cannot_be_read_says_why(content, cause):
    assert cause in relaycheck("audit", write("capture", content), status=UNTESTED).stderr


def test_a_replay_fails_only_on_the_relay_with_the_fault():
    relaycheck("replay", ECHOED, *python_relay("--fault", "transform-is-echoed"), status=BROKEN)
    folder = relaycheck("replay", CAPTURES, "--strict", *python_relay("--switch", "scattered-ids"))
    assert "3 passed" in folder.stdout
    relaycheck("replay", RECORDED, "--simulate", "--realtime")


def test_a_capture_becomes_a_script_without_addresses():
    relaycheck("replay", CLEAN, "--script", "bots.session")
    assert "127.0" not in Path("bots.session").read_text()
    run("--simulate", "--strict", "bots.session")


def test_a_saved_failure_audits_the_same():
    faulty = python_relay("--fault", "successor-is-not-told")
    run(*faulty, "--save", "saved", "basics/8-handover", status=BROKEN)
    assert "HST-4" in broken_rules(audit(Path("saved/basics_8-handover.jsonl"), BROKEN))


def test_record_is_exact_and_survives_a_kill(served):
    port = free_port()
    options = ["record", "--listen", f"127.0.0.1:{port}", "--connect", served.endpoint, "--out"]
    proxy = start(*options, "kept.jsonl")
    proxy.stdout.readline()
    sent = b'\xff\x00\n{"type":"hello","protocolVersion":2}\n'
    with socket.create_connection(("127.0.0.1", port)) as client, client.makefile("rb") as lines:
        client.sendall(sent)
        assert [json.loads(lines.readline())["type"] for _ in range(2)] == ["welcome", "sessionReady"]
        proxy.kill()
        finish(proxy)
    assert sent.hex() in Path("kept.jsonl").read_text()
    report = audit(Path("kept.jsonl"), BROKEN)
    findings = report["findings"]
    assert report["verdicts"] == {"relay": "pass", "client": "fail"}
    assert report["invisible"] == ["CLN-5", "CLN-6"]
    assert [(finding["rule"], finding["side"]) for finding in findings] == [("CLN-1", "client")]
    assert "--force" in relaycheck(*options, "kept.jsonl", status=UNTESTED).stderr
    assert "No space" in relaycheck(*options, "/dev/full", "--force", status=UNTESTED).stderr
