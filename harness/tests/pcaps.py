"""Reads our sample pcaps (Ethernet, IPv4), and writes them again in other forms."""

import struct


def read(path):
    content, at, packets = path.read_bytes(), 24, []
    while at < len(content):
        seconds, micros, length, _ = struct.unpack_from("<4I", content, at)
        packets.append((seconds * 10**6 + micros, content[at + 16 + 14:at + 16 + length]))
        at += 16 + length
    return packets


def payload_size(ip):
    return len(ip) - 20 - (ip[32] >> 4) * 4


def as_ipv6(ip):
    addresses = bytes(12) + ip[12:16] + bytes(12) + ip[16:20]
    return struct.pack(">IHBB", 6 << 28, len(ip) - 20, 6, 64) + addresses + ip[20:]


def part_of(ip, start, end):
    """The segment with only that part of its payload."""
    header = len(ip) - payload_size(ip)
    sequence = (int.from_bytes(ip[24:28], "big") + start) % 2**32
    cut = ip[:24] + sequence.to_bytes(4, "big") + ip[28:header] + ip[header:][start:end]
    return cut[:2] + len(cut).to_bytes(2, "big") + cut[4:]


LINKS = {
    "ethernet": (1, lambda ip: bytes(12) + b"\x08\x00" + ip),
    "vlan": (1, lambda ip: bytes(12) + b"\x81\x00\x00\x07\x08\x00" + ip),
    "cooked": (113, lambda ip: bytes(14) + b"\x08\x00" + ip),
    "cooked-2": (276, lambda ip: b"\x08\x00" + bytes(18) + ip),
    "loopback": (0, lambda ip: b"\x02\0\0\0" + ip),
    "raw": (101, lambda ip: ip),
    "ipv6": (1, lambda ip: bytes(12) + b"\x86\xdd" + as_ipv6(ip)),
}


def pcap(packets, link="ethernet", snap=262144):
    number, frame_of = LINKS[link]
    frames = [(time, frame_of(ip)) for time, ip in packets]
    return struct.pack("<IHHiIII", 0xA1B2C3D4, 2, 4, 0, 0, snap, number) + b"".join(
        struct.pack("<4I", *divmod(time, 10**6), len(frame[:snap]), len(frame)) + frame[:snap]
        for time, frame in frames)


def pcapng(packets):
    def block(kind, body):
        body += bytes(-len(body) % 4)
        return struct.pack("<II", kind, len(body) + 12) + body + struct.pack("<I", len(body) + 12)

    head = block(0x0A0D0D0A, struct.pack("<IHHq", 0x1A2B3C4D, 1, 0, -1))
    return head + block(1, struct.pack("<HHI", 101, 0, 0)) + b"".join(
        block(6, struct.pack("<5I", 0, *divmod(time, 2**32), len(ip), len(ip)) + ip) for time, ip in packets)
