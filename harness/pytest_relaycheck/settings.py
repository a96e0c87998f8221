"""The options, each of which is on the command line and in the ini file. The runner checks their values."""

from __future__ import annotations

import os
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest


@dataclass(frozen=True)
class Option:
    name: str
    value: str | None  # None for a switch
    help: str

    @property
    def key(self) -> str:
        return "relaycheck_" + self.name.replace("-", "_")


LAUNCH = Option("launch", "COMMAND", "start the relay with this shell command; {port} is a free port")
PROFILE = Option("profile", "FILE", "the relay's own timeouts, rates and capacity")
BINARY = Option("binary", "PATH", "the relaycheck program; else $RELAYCHECK, else the one on PATH")
TARGETS = (
    LAUNCH,
    Option("connect", "HOST:PORT", "test a relay that is already running"),
    Option("simulate", None, "test the reference relay in memory, to try scripts"),
)
TUNING = (
    Option("max-players", "N", "the relay's capacity; needed to test it"),
    PROFILE,
    Option("strict", None, "fail on a broken SHOULD too"),
    Option("patience", "FACTOR", "stretch every allowance, for a slow machine"),
    Option("jobs", "N", "run at most this many relays at once"),
    Option("allow-remote", None, "let connect name a host that is not loopback"),
    Option("one-address", None, "the relay sees one source address, as behind a port mapping"),
)


@dataclass(frozen=True)
class Settings:
    binary: str
    folder: Path  # where the runner, and so a launched relay, starts
    arguments: list[str]  # for `run` and `replay`


def add_options(parser: pytest.Parser) -> None:
    group = parser.getgroup("relaycheck", "relay conformance (off without launch, connect or simulate)")
    for option in (*TARGETS, *TUNING, BINARY):
        flag = f"--relaycheck-{option.name}"
        if option.value is None:
            group.addoption(flag, action="store_true", help=option.help)
        else:
            group.addoption(flag, metavar=option.value, help=option.help)
        parser.addini(option.key, option.help, type="string" if option.value else "bool")


def value_of(config: pytest.Config, option: Option) -> str | bool:
    value: str | bool = config.getoption(option.key) or config.getini(option.key)
    return value


def folder_of(config: pytest.Config, option: Option) -> Path:
    """A relative path starts from where it was written."""
    if config.getoption(option.key) or config.inipath is None:
        return config.invocation_params.dir
    return config.inipath.parent


def arguments_of(config: pytest.Config, option: Option) -> list[str]:
    value = value_of(config, option)
    if not value:
        return []
    if option is PROFILE:
        value = str(folder_of(config, option) / str(value))
    return [f"--{option.name}"] if value is True else [f"--{option.name}", value]


def find_binary(config: pytest.Config) -> str:
    given = value_of(config, BINARY)
    name = os.path.expanduser(str(given or os.environ.get("RELAYCHECK") or "relaycheck"))
    folder = folder_of(config, BINARY) if given else config.invocation_params.dir
    found = shutil.which(str(folder / name) if os.sep in name else name)
    if found is None:
        raise pytest.UsageError(
            f"cannot find the program '{name}': put relaycheck on PATH, "
            "or name it with --relaycheck-binary, relaycheck_binary or $RELAYCHECK"
        )
    return os.path.abspath(found)


def read_settings(config: pytest.Config) -> Settings | None:
    """None if no relay is named. One on the command line replaces the ini file's."""
    targets = [target for target in TARGETS if config.getoption(target.key)]
    targets = targets or [target for target in TARGETS if config.getini(target.key)]
    if not targets:
        return None
    arguments = [word for option in (*targets, *TUNING) for word in arguments_of(config, option)]
    return Settings(find_binary(config), folder_of(config, targets[0]), arguments)
