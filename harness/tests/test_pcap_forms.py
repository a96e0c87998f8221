"""However a capture was taken and saved, its verdict is the same, or the refusal names the cause."""

import gzip
import json
import lzma
import os
import random
from pathlib import Path

import pcaps
import pytest
from pcap_rewrites import CONTAINER, REWRITES, SECOND, by_time, clock_step, is_clients, stored_out_of_order
from pcaps import changed, field
from support import BROKEN, HELD, ROOT, UNTESTED, broken_rules, relaycheck, write

CLEAN = pcaps.read(ROOT / "corpus" / "captures" / "bots-on-reference.pcap")
ECHOED = pcaps.read(ROOT / "corpus" / "captures" / "transform-is-echoed.pcap")
PORT = field(CLEAN[0][1], "to_port")
SEEDS = range(int(os.environ.get("PCAP_SEEDS", 12)))


def with_a_changed_copy(packets):
    at = [n for n, (_, ip) in enumerate(packets) if b'"aimPitch":0.25' in ip and not is_clients(ip, PORT)][3]
    time, ip = packets[at]
    return packets[:at] + [(time, ip.replace(b'"aimPitch":0.25', b'"aimPitch":0.75', 1))] + packets[at + 1:]


SOURCES = {"clean": (CLEAN, None), "echoed": (ECHOED, "TRN-1"),
           "changed": (with_a_changed_copy(CLEAN), "TRN-6")}


def audit(*arguments, status=HELD, stdin=b""):
    Path("audit.json").unlink(missing_ok=True)
    relaycheck("audit", *arguments, "--json", "audit.json", status=status, stdin=stdin)
    return json.loads(Path("audit.json").read_text())


def saved(packets, chance):
    """As one file or as several, which are given in any order."""
    count = chance.choice([1, 1, 2, 3])
    order = chance.choice("<>")
    links = chance.sample([link for link in pcaps.LINKS if link != "ipv6"], 2)
    magic = chance.choice([pcaps.USUAL, pcaps.NANOSECONDS, pcaps.MODIFIED, None])
    names = []
    for number in chance.sample(range(count), count):
        part = packets[number * len(packets) // count:(number + 1) * len(packets) // count]
        content = pcaps.pcap(part, links[0], magic=magic,
                             order=order) if magic else pcaps.pcapng(part, links, order)
        names.append(write(f"part{number}", gzip.compress(content, 1) if chance.random() < 0.3 else content))
    return names


def check(source, rewrites, chance):
    packets, rule = SOURCES[source]
    port = field(packets[0][1], "to_port")
    for rewrite in rewrites:
        packets = rewrite(packets, port, chance)
    names = saved(packets, chance)
    # With a clock that steps, only the names tell the order of the files.
    names = sorted(names) if {clock_step, stored_out_of_order} & set(rewrites) else names
    print(source, [each.__name__ for each in rewrites], names)
    report = audit(*names, "--strict", status=None)
    # A silence after what may have been a close is a gap, which can hide a fault. The report then says so.
    may_hide = clock_step in rewrites and any(each["reason"] == "gap" for each in report["not_judged"])
    assert set(broken_rules(report)) == ({rule}
                                         if rule else set()) or (may_hide and report["verdict"] == "pass")
    assert report["verdict"] != "skip"
    return report


@pytest.mark.parametrize("rewrite", [each for group in REWRITES for each in group])
def test_each_way_alone(rewrite):
    transforms = sum(ip.count(b'"type": "transform"') for _, ip in CLEAN)
    for seed in SEEDS[::4]:
        assert check("clean", [rewrite], random.Random(seed))["packets"]["client"]["transform"] == transforms
        check(["echoed", "changed"][seed // 4 % 2], [rewrite], random.Random(seed))


@pytest.mark.parametrize("seed", SEEDS)
def test_ways_combined(seed):
    chance = random.Random(seed)
    for source in SOURCES:
        check(source, [chance.choice(group) for group in REWRITES if chance.random() < 0.35], chance)


def test_pipes_and_files_end_to_end():
    halves = [pcaps.pcap(ECHOED[:100]), pcaps.pcapng(ECHOED[100:])]
    whole = audit(write("whole", pcaps.pcap(ECHOED)), status=BROKEN)["packets"]
    assert audit("-", stdin=gzip.compress(b"".join(halves)), status=BROKEN)["packets"] == whole
    assert audit("/dev/stdin", stdin=b"".join(halves), status=BROKEN)["packets"] == whole
    parts = [write("b", halves[1]), write("a", halves[0]), write("empty", b"")]
    assert "100% of b" in relaycheck("replay", "--simulate", "--join", *parts).stdout


def test_parts_that_were_appended_in_the_wrong_order():
    slow = [(CLEAN[0][0] + 3 * (time - CLEAN[0][0]), ip) for time, ip in CLEAN]
    upward = [packet for packet in slow if is_clients(packet[1], PORT)]
    expected = audit(write("whole", pcaps.pcap(slow)))["packets"]
    for disordered in (slow[100:] + slow[:100], [packet for packet in slow if packet not in upward] + upward):
        assert audit(write("appended", pcaps.pcap(disordered)))["packets"] == expected


def moved(packets, port, /, keep=lambda ip: False, **fields):
    """With another address or port for the relay."""
    def move(ip):
        end = "to_" if is_clients(ip, port) else "from_"
        return changed(ip, **{end + name: value for name, value in fields.items()})

    return [(time, ip if keep(ip) else move(ip)) for time, ip in packets]


@pytest.mark.parametrize("fields, name, picks", [
    ({"port": 7000}, "127.0.0.1:7000", ["--port", 7000]),
    ({"port": PORT, "address": CONTAINER}, f"172.17.0.2:{PORT}", ["--relay", f"172.17.0.2:{PORT}"])])
def test_two_relays_are_named_and_the_user_picks(fields, name, picks):
    shift = CLEAN[0][0] - ECHOED[0][0]
    other = moved([(time + shift, ip) for time, ip in ECHOED], field(ECHOED[0][1], "to_port"), **fields)
    both = write("both", pcaps.pcap(by_time(CLEAN + other)))
    refusal = relaycheck("audit", both, status=UNTESTED).stderr
    assert name in refusal and f"127.0.0.1:{PORT}" in refusal
    assert set(broken_rules(audit(both, *picks, status=BROKEN))) == {"TRN-1"}
    audit(both, "--relay", f"127.0.0.1:{PORT}")


def test_one_relay_on_two_addresses_is_one():
    first = field(CLEAN[0][1], "from_port")
    split = moved(CLEAN, PORT, lambda ip: first in (field(ip, "from_port"), field(ip, "to_port")),
                  address=CONTAINER)
    assert audit(write("split", pcaps.pcap(split)))["packets"] == audit(write("one",
                                                                              pcaps.pcap(CLEAN)))["packets"]


WHOLE = pcaps.pcap(CLEAN)
MIDDLE = len(pcaps.pcap(CLEAN[:len(CLEAN) // 2]))


@pytest.mark.parametrize("content, cause", [
    (pcaps.pcap([each for each in CLEAN if is_clients(each[1], PORT)]), "no packet from the relay"),
    (pcaps.pcap([each for each in CLEAN if not is_clients(each[1], PORT)]), "no packet from the clients"),
    *[(pcaps.pcap(CLEAN, snap=snap), "snap length") for snap in (34, 68, 96, 128, 180)],
    (WHOLE[:MIDDLE + 8] + b"\xff" * 4 + WHOLE[MIDDLE + 12:], "damaged partway"),
    (WHOLE[:MIDDLE + 8] + b"\0\0\1\0" + WHOLE[MIDDLE + 12:], "damaged partway"),
    (gzip.compress(WHOLE)[:3000] + bytes(50) + gzip.compress(WHOLE)[3050:], "damaged"),
    (pcaps.pcap(by_time([(time + 5 * SECOND * is_clients(ip, PORT), ip) for time, ip in CLEAN])),
     "a second late"),
    (WHOLE[:20] + b"\x7f\0\0\0" + WHOLE[24:], "link type 127"),
    (WHOLE[:24], "no packets"),
    (lzma.compress(WHOLE), "xz -dc"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_what_is_mostly_unread_never_passes(content, cause):
    for command in (["audit"], ["replay", "--simulate"], ["show", "--out", "cut"]):
        assert cause in " ".join(relaycheck(*command, write("capture", content),
                                            status=UNTESTED).output.split())


def test_a_file_that_is_cut_off_in_its_last_packet_passes_with_a_note():
    assert "cut off" in audit(write("capture", WHOLE[:-9]))["notes"][0]
    assert "cut off" in relaycheck("replay", "--simulate", "capture").stdout
