"""Relays that misbehave, each in one way."""

import argparse
import contextlib
import json
import os
import signal
import socket
import sys
import threading

HOSTILE = b'\x1b[2J\x1b]0;title\x07 </failure>]]><x a="&"> \xff\xc2\x9b\x00 hostile\n'


def send(client, **packet):
    client.sendall(json.dumps(packet).encode() + b"\n")


def drain(client):
    while client.recv(65536):
        pass


def welcome(client, player):
    """Returns whether the client then said something; a readiness probe does not."""
    send(client, type="welcome", playerId=player)
    return bool(client.recv(65536))


def only_joins(client, player):
    """Legal for as long as one client at a time joins and does nothing else."""
    if welcome(client, player):
        send(client, type="sessionReady", playerId=player, worldStateHostPlayerId=player)
        drain(client)


def crashes(client, player):
    if welcome(client, player):
        os.write(2, b"panic: cannot handle hello\n")
        os._exit(70)


def never_answers(client, player):
    drain(client)


def closes_at_once(client, player):
    client.shutdown(socket.SHUT_RDWR)


def only_welcomes(client, player):
    welcome(client, player)
    drain(client)


def junk_lines(client, player):
    while True:
        client.sendall(b"\x00\xfe junk\n" * 4096)


def endless_line(client, player):
    while True:
        client.sendall(b"x" * 65536)


def hostile_output(client, player):
    os.write(2, HOSTILE)
    client.sendall(HOSTILE)
    drain(client)


BEHAVIOURS = {
    behaviour.__name__: behaviour
    for behaviour in (only_joins, closes_at_once, only_welcomes,
                      crashes, never_answers, junk_lines, endless_line, hostile_output)
}


def hold_lifeline(port):
    """Forks a child that ignores polite signals. It ends by itself once the test lets go."""
    lifeline = socket.create_connection(("127.0.0.1", port))
    if os.fork() == 0:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        with contextlib.suppress(OSError):
            drain(lifeline)
        os._exit(0)
    return lifeline


def serve(behaviour, client, player):
    with client, contextlib.suppress(OSError):
        behaviour(client, player)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("behaviour", choices=["exits", *BEHAVIOURS])
    parser.add_argument("--port", type=int, required=True)
    parser.add_argument("--lifeline", type=int, help="a port to stay connected to, and to tell of clients")
    options = parser.parse_args()
    if options.behaviour == "exits":
        sys.exit("fatal: no configuration file")

    lifeline = hold_lifeline(options.lifeline) if options.lifeline else None
    listener = socket.create_server(("127.0.0.1", options.port))
    for player in range(1, 2**32):
        client, _ = listener.accept()
        if lifeline:
            lifeline.sendall(b".")
        arguments = (BEHAVIOURS[options.behaviour], client, player)
        threading.Thread(target=serve, args=arguments, daemon=True).start()


if __name__ == "__main__":
    main()
