import socket
from types import SimpleNamespace

import pytest

pytest.register_assert_rewrite("support")

from support import BINARY, HANG_SECONDS, finish, start, write  # noqa: E402


def pytest_sessionstart():
    if not BINARY.is_file():
        raise pytest.UsageError(f"{BINARY} is not built: run ci/test, or set RELAYCHECK")


@pytest.fixture(autouse=True)
def in_empty_directory(tmp_path, monkeypatch):
    """Also shows that the program needs nothing from the source tree."""
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def join_script():
    return write("join.session", "title One client joins\nrules SES-2\n\njoin alice\n")


@pytest.fixture
def served():
    """`relaycheck serve`, listening."""
    process = start("serve", "--port", 0)
    try:
        port = int(process.stdout.readline().removeprefix(b"listening on 127.0.0.1:"))
        yield SimpleNamespace(process=process, port=port, endpoint=f"127.0.0.1:{port}")
    finally:
        if process.returncode is None:
            process.terminate()
            finish(process)


@pytest.fixture
def lifeline():
    """A mock relay connects here, and its processes hold that connection for as long as they live."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(HANG_SECONDS)
        yield listener
