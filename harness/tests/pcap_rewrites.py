"""Ways in which a network, a tap or a clock changes a capture without changing what happened.

Each takes a list of (microseconds, IPv4 packet), the relay's port and a source of chance, and gives another.
"""

from pcaps import ACK, FIN, RST, SYN, changed, field, part_of, payload_of, payload_size

SECOND = 10**6
CONTAINER = 0xAC110002


def by_time(packets):
    return sorted(packets, key=lambda packet: packet[0])


def is_clients(ip, port):
    return field(ip, "to_port") == port


def has_data(ip):
    return payload_size(ip) > 1 and not field(ip, "flags") & SYN


def after_some(packets, chance, extra):
    """Adds what `extra` makes of one packet with data in five."""
    chosen = [(time, ip) for time, ip in packets if has_data(ip) and chance.random() < 0.2]
    return by_time(packets + [(time + 1, each) for time, ip in chosen for each in extra(ip)])


def reach(ip):
    return field(ip, "sequence") + payload_size(ip)


def keep_alive_probes(packets, port, chance):
    return after_some(packets, chance,
                      lambda ip: [changed(ip, chance.choice([b"", b"\0"]), sequence=reach(ip) - 1)])


def stray_resets(packets, port, chance):
    offset = chance.choice([1000, 10**9, -10**6])
    last_data = {field(ip, "from_port") + field(ip, "to_port"): ip for _, ip in packets
                 if payload_size(ip) > 0}
    return after_some(packets, chance, lambda ip: [] if ip in last_data.values() else [
        changed(ip, b"", sequence=reach(ip) + offset, flags=RST)])


def stray_syns(packets, port, chance):
    return after_some(packets, chance, lambda ip: [changed(ip, b"", sequence=reach(ip) + 10**8, flags=SYN)])


def retransmissions(packets, port, chance):
    return after_some(packets, chance, lambda ip: [ip, part_of(ip, 1, None)])


def data_on_syn(packets, port, chance):
    """The relay takes it only when it comes again."""
    first = {field(ip, "from_port"): ip for _, ip in reversed(packets)
             if is_clients(ip, port) and payload_size(ip)}
    return [(time, changed(ip, payload_of(first[field(ip, "from_port")]))
             if field(ip, "flags") == SYN and field(ip, "from_port") in first else ip)
            for time, ip in packets]


def wrapping_numbers(packets, port, chance):
    starts = {(field(ip, "from_port"), field(ip, "to_port")): field(ip, "sequence") + chance.randrange(900)
              for _, ip in reversed(packets)}
    return [(time, changed(ip, sequence=field(ip, "sequence") - starts[field(ip, "from_port"),
                                                                       field(ip, "to_port")],
                           acknowledged=field(ip, "acknowledged") - starts[field(ip, "to_port"),
                                                                           field(ip, "from_port")]))
            for time, ip in packets]


def without_fins(packets, port, chance):
    return [(time, ip) for time, ip in packets
            if not field(ip, "flags") & (FIN | RST) or payload_size(ip) > 0]


def payloads_only(packets, port, chance):
    return [(time, ip) for time, ip in packets if payload_size(ip) > 0]


def seen_twice(packets, port, chance):
    """Before and after a translation of the relay's address, or of the clients'."""
    def translated(ip):
        relay, client = ("to", "from") if is_clients(ip, port) else ("from", "to")
        return changed(ip, **{(relay if is_relay_moved else client) + "_address": CONTAINER})

    is_relay_moved = chance.random() < 0.7
    return [(time, each) for time, ip in packets
            for each in [ip, translated(ip)][::1 if is_clients(ip, port) else -1]]


def beside_other_traffic(packets, port, chance):
    time, model = packets[0]
    talks = [(80, 40000, b'HTTP/1.1 200 OK\r\nServer: x\r\n\r\n{"type":"welcome","playerId":1}\n'),
             (40001, 9000, b'{"type":"hello","user":"x"}\n{"type":"transform","matrix":[1]}\n'),
             (port, 443, bytes(chance.randrange(256) for _ in range(400)))]
    others = [(time, changed(model, talk, from_address=0x0A000001, to_address=0x0A000002, from_port=source,
                             to_port=target, sequence=number * len(talk), flags=ACK))
              for source, target, talk in talks for number in range(30)]
    return others + packets


def one_side_late(packets, port, chance, delays=(30, 200, 5000)):
    delay, side = chance.choice(delays), chance.random() < 0.6
    late = [(time + delay * (is_clients(ip, port) == side), ip) for time, ip in packets]
    return by_time(late) if chance.random() < 0.8 else late


def one_side_very_late(packets, port, chance):
    return one_side_late(packets, port, chance, [50000, 300000])


def clock_step(packets, port, chance):
    step = chance.choice([-3600, -5, -0.3, 3, 20, 3600, -50 * 365 * 86400]) * SECOND
    at = chance.randrange(len(packets) // 4, len(packets))
    return [(time + int(step) * (number >= at), ip) for number, (time, ip) in enumerate(packets)]


def stored_out_of_order(packets, port, chance):
    """As when each interface's packets are written in batches."""
    return sorted(packets, key=lambda packet: (packet[0] // 250000, is_clients(packet[1], port)))


# In the order in which they come about. Those of a group do not go together.
REWRITES = [[wrapping_numbers], [data_on_syn], [keep_alive_probes], [stray_resets], [stray_syns],
            [retransmissions],
            [without_fins, payloads_only], [seen_twice], [one_side_late],
            [one_side_very_late, clock_step, stored_out_of_order], [beside_other_traffic]]
