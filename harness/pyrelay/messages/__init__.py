"""The message transport, on Valve's GameNetworkingSockets 1.6.

    library    the library's flat C API, through ctypes
    sockets    its connections in the shape of sockets, so that the event loop serves both transports
    header     the header of `transform` and `npcState`, and its sequence numbers
    relay      the layer that turns messages into lines and lines into messages

`switches` lists the choices, and `faults` holds deliberate bugs.
"""
