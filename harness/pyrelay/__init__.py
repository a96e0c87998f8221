"""A Protocol V2 relay, written from the rules alone and independently of the C reference.

`relay.Relay` is built in layers, each a class of small methods that a subclass can replace:

    transport   sockets, timers and the event loop      codec       strict JSON
    framing     lines and the packet rate               validation  the members of each packet
    sessions    ids, activation, the host, deadlines
    gameplay    who gets which packet
    relay       dispatch, rejection and catch-up

These layers hold legal behaviour only. `switches` lists the choices; `pacing` adds the timing ones,
`broken_shoulds` those that break a SHOULD, and `faults` holds deliberate bugs. `dialect` has what
the relay can add to the protocol: a password, identities and packet types of its own. `extensions` has
the protocol's optional parts, and `messages` the transport on GameNetworkingSockets.
"""
