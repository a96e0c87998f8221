"""`record` passes on whatever the two sides do, and keeps its players."""

import contextlib
import json
import resource
import socket
import struct
from pathlib import Path
from types import SimpleNamespace

import pytest
from proof.captures import free_port
from support import HANG_SECONDS, HELD, UNTESTED, finish, relaycheck, start


@pytest.fixture
def relay():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(HANG_SECONDS)
        yield listener


@contextlib.contextmanager
def recording(relay_port, **options):
    """Afterwards, what it yields has the proxy's `stderr` and the capture's `events`."""
    proxy = SimpleNamespace(address=("127.0.0.1", free_port()))
    ends = ["--listen", f"127.0.0.1:{proxy.address[1]}", "--connect", f"127.0.0.1:{relay_port}"]
    process = start("record", *ends, "--out", "out.jsonl", **options)
    try:
        assert process.stdout.readline().startswith(b"listening")
        yield proxy
    finally:
        process.terminate()
        outcome = finish(process)
    assert outcome.status == HELD
    proxy.stderr = outcome.stderr
    proxy.events = [json.loads(line)["event"] for line in Path("out.jsonl").read_text().splitlines()[1:]]


def connect(proxy, source="127.0.0.1"):
    return socket.create_connection(proxy.address, HANG_SECONDS, (source, 0))


def is_served(proxy, held):
    try:
        client = held.enter_context(connect(proxy))
        return client if client.recv(1) else None
    except ConnectionResetError:
        return None


@pytest.mark.parametrize("descriptors", [24, 25])
def test_without_descriptors_it_refuses_newcomers_and_keeps_its_players(descriptors, served):
    def limit():
        resource.setrlimit(resource.RLIMIT_NOFILE, (descriptors, descriptors))

    with recording(served.port, preexec_fn=limit) as proxy, contextlib.ExitStack() as held:
        clients = [is_served(proxy, held) for _ in range(20)]
        assert clients[0] and not clients[-1]
        clients[0].sendall(b'{"type":"hello","protocolVersion":2}\n')
        with clients[0].makefile("rb") as lines:
            lines.readline()
            assert b"sessionReady" in lines.readline()
    assert proxy.stderr.count("refusing new clients") == 1
    assert proxy.events.count("open") < 12


@pytest.mark.parametrize(
    "listen, relay_host",
    [
        ("127.0.0.1", "127.0.0.1"),
        ("127.0.0.1", "localhost"),
        ("127.0.0.1", "0.0.0.0"),
        ("127.0.0.1", "[::ffff:127.0.0.1]"),
        ("0.0.0.0", "127.0.0.9"),
        ("[::]", "localhost"),
        ("[::1]", "[::]"),
    ],
)
def test_it_will_not_connect_to_itself(listen, relay_host):
    port = free_port()
    ends = ["--listen", f"{listen}:{port}", "--connect", f"{relay_host}:{port}"]
    assert "leads back" in relaycheck("record", *ends, "--out", "out.jsonl", status=UNTESTED).stderr
    assert not Path("out.jsonl").exists()


def test_it_warns_once_of_a_relay_that_is_down():
    with recording(free_port()) as proxy, contextlib.ExitStack() as held:
        assert not any(is_served(proxy, held) for _ in range(3))
    assert proxy.stderr.count("cannot reach the relay") == 1


def test_a_half_close_a_reset_and_the_source_are_passed_on(relay):
    with recording(relay.getsockname()[1]) as proxy, connect(proxy) as first:
        served, (first_source, _) = relay.accept()
        with served:
            first.shutdown(socket.SHUT_WR)
            assert served.recv(1) == b""
            served.sendall(b"x")
        assert (first.recv(1), first.recv(1)) == (b"x", b"")
        with connect(proxy, "127.0.0.2") as second:
            served, (second_source, _) = relay.accept()
            with served:
                second.sendall(b"x")
                assert served.recv(1) == b"x"
                served.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
                served.sendall(b"y")
            with pytest.raises(ConnectionResetError):
                second.recv(1), second.recv(1)
    assert first_source != second_source


def test_a_client_that_does_not_read_holds_the_relay_up_and_loses_nothing(relay):
    with recording(relay.getsockname()[1]) as proxy, connect(proxy) as client:
        served, _ = relay.accept()
        with served, pytest.raises(TimeoutError):
            served.settimeout(0.3)
            sent = 0
            while sent < 200_000_000:
                sent += served.send(bytes(65536))
        with client.makefile("rb") as stream:
            assert len(stream.read()) == sent
    assert proxy.events.count("stall") == proxy.events.count("resume") > 0
