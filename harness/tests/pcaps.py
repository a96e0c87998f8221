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


FIELDS = {"from_address": (12, 4), "to_address": (16, 4), "from_port": (20, 2), "to_port": (22, 2),
          "sequence": (24, 4), "acknowledged": (28, 4), "flags": (33, 1)}
FIN, SYN, RST, ACK = 1, 2, 4, 16


def field(ip, name):
    at, size = FIELDS[name]
    return int.from_bytes(ip[at:at + size], "big")


def changed(ip, payload=None, **fields):
    made = bytearray(ip if payload is None else ip[:len(ip) - payload_size(ip)] + payload)
    made[2:4] = len(made).to_bytes(2, "big")
    for name, value in fields.items():
        at, size = FIELDS[name]
        made[at:at + size] = (value % 256**size).to_bytes(size, "big")
    return bytes(made)


def payload_of(ip):
    return ip[len(ip) - payload_size(ip):]


def as_ipv6(ip):
    addresses = bytes(12) + ip[12:16] + bytes(12) + ip[16:20]
    return struct.pack(">IHBB", 6 << 28, len(ip) - 20, 6, 64) + addresses + ip[20:]


def part_of(ip, start, end):
    """The segment with only that part of its payload."""
    return changed(ip, payload_of(ip)[start:end], sequence=field(ip, "sequence") + start)


LINKS = {
    "ethernet": (1, lambda ip: bytes(12) + b"\x08\x00" + ip),
    "vlan": (1, lambda ip: bytes(12) + b"\x81\x00\x00\x07\x08\x00" + ip),
    "cooked": (113, lambda ip: bytes(14) + b"\x08\x00" + ip),
    "cooked-2": (276, lambda ip: b"\x08\x00" + bytes(18) + ip),
    "loopback": (0, lambda ip: b"\x02\0\0\0" + ip),
    "raw": (101, lambda ip: ip),
    "ipv6": (1, lambda ip: bytes(12) + b"\x86\xdd" + as_ipv6(ip)),
}


def vxlan(ip):
    inner = bytes([8, 0, 0, 0, 0, 0, 7, 0]) + LINKS["ethernet"][1](ip)
    udp = struct.pack(">4H", 50000, 4789, 8 + len(inner), 0) + inner
    return struct.pack(">BBHIBBH", 0x45, 0, 20 + len(udp), 0, 64, 17,
                       0) + bytes([10, 0, 0, 1, 10, 0, 0, 2]) + udp


LINKS["vxlan"] = (101, vxlan)
LINKS["ip-in-ip"] = (101, lambda ip: struct.pack(">BBHIBBH", 0x45, 0, 20 + len(ip), 0, 64, 4, 0) + bytes(8)
                     + ip)
USUAL, NANOSECONDS, MODIFIED = 0xA1B2C3D4, 0xA1B23C4D, 0xA1B2CD34


def pcap(packets, link="ethernet", snap=262144, magic=USUAL, order="<"):
    number, frame_of = LINKS[link]
    frames = [(*divmod(time, 10**6), frame_of(ip)) for time, ip in packets]
    return struct.pack(order + "IHHiIII", magic, 2, 4, 0, 0, snap, number) + b"".join(
        struct.pack(order + "4I", seconds, micros * (1000 if magic == NANOSECONDS else 1), len(frame[:snap]),
                    len(frame))
        + bytes(8 if magic == MODIFIED else 0) + frame[:snap] for seconds, micros, frame in frames)


def pcapng(packets, links=("raw",), order="<"):
    """Each connection is on one of the interfaces. The second has nanoseconds and another snap length."""
    def block(kind, body):
        body += bytes(-len(body) % 4)
        return struct.pack(order + "II", kind, len(body) + 12) + body + struct.pack(order + "I", len(body)
                                                                                    + 12)

    blocks = [block(0x0A0D0D0A, struct.pack(order + "IHHq", 0x1A2B3C4D, 1, 0, -1)), block(4, bytes(4))]
    for index, link in enumerate(links):
        resolution = struct.pack(order + "HHB3xI", 9, 1, 9, 0) if index == 1 else b""
        blocks.append(block(1, struct.pack(order + "HHI", LINKS[link][0], 0, 65535 * index) + resolution))
    for time, ip in packets:
        index = (field(ip, "from_port") + field(ip, "to_port")) // 2 % len(links)
        frame = LINKS[links[index]][1](ip)
        ticks = divmod(time * (1000 if index == 1 else 1), 2**32)
        blocks.append(block(6, struct.pack(order + "5I", index, *ticks, len(frame), len(frame)) + frame))
    return b"".join(blocks)
