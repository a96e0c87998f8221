"""The options, each of which is on the command line and in the ini file. The runner checks their values."""

from __future__ import annotations

import os
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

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
PROFILE = Option("profile", "FILE", "the relay's own limits, hello and packet types")
TRANSPORT = Option("transport", "NAME", "tcp, or gns for GameNetworkingSockets")
BINARY = Option("binary", "PATH", "the relaycheck program; else $RELAYCHECK, else the one on PATH")
KNOWN_FAILURES = Option("known-failures", "FILE", "these cases and rules must fail, and no others")
TARGETS = (
    LAUNCH,
    Option("connect", "HOST:PORT", "test a relay that is already running"),
    Option("simulate", None, "test the reference relay in memory, to try scripts"),
)
LAUNCHING = (
    Option("launch-port", "N", "the launched relay's port, if it is fixed"),
    Option("startup-seconds", "N", "how long the launched relay may take to listen"),
)
TUNING = (
    Option("max-players", "N", "the relay's capacity; needed to test it"),
    PROFILE,
    TRANSPORT,
    Option("strict", None, "fail on a broken SHOULD too"),
    Option("patience", "FACTOR", "stretch every allowance, for a slow machine"),
    Option("jobs", "N", "run at most this many relays at once"),
    Option("allow-remote", None, "let connect name a host that is not loopback"),
    Option("one-address", None, "the relay sees one source address, as behind a port mapping"),
)
OPTIONS = (*TARGETS, *LAUNCHING, *TUNING, KNOWN_FAILURES, BINARY)
SWITCH_WORDS = {
    **dict.fromkeys(("true", "t", "yes", "y", "on", "1"), True),
    **dict.fromkeys(("false", "f", "no", "n", "off", "0", ""), False),
}


@dataclass(frozen=True)
class Settings:
    binary: str
    folder: Path  # where the runner, and so a launched relay, starts
    arguments: list[str]  # for `run` and `replay`
    profile: list[str]  # those of them that `list` and `explain` take too
    transport: list[str]  # and those that `list` takes
    known_failures: Path | None


class Options:
    """Declares the options, and reads them once pytest has its configuration."""

    def __init__(self, parser: pytest.Parser) -> None:
        self._parser = parser
        group = parser.getgroup("relaycheck", "relay conformance (off without launch, connect or simulate)")
        for option in OPTIONS:
            flag = f"--relaycheck-{option.name}"
            if option.value is None:
                group.addoption(flag, action="store_true", help=option.help)
            else:
                group.addoption(flag, metavar=option.value, help=option.help)
            parser.addini(option.key, option.help)

    def read(self, config: pytest.Config) -> Settings | None:
        """None if no relay is named. One on the command line replaces the ini file's."""
        values: dict[Option, Any] = {
            option: config.getoption(option.key) or self._in_file(config, option) for option in OPTIONS
        }
        targets = [target for target in TARGETS if config.getoption(target.key)]
        targets = targets or [target for target in TARGETS if values[target]]
        if not targets:
            return None
        if values[PROFILE]:
            values[PROFILE] = str(folder_of(config, PROFILE) / values[PROFILE])
        known = folder_of(config, KNOWN_FAILURES) / values[KNOWN_FAILURES] if values[KNOWN_FAILURES] else None
        passed_on = (*targets, *(LAUNCHING if LAUNCH in targets else ()), *TUNING)
        arguments = [word for option in passed_on for word in arguments_of(option, values[option])]
        profile = arguments_of(PROFILE, values[PROFILE])
        return Settings(find_binary(config, values[BINARY]), folder_of(config, targets[0]), arguments,
                        profile, arguments_of(TRANSPORT, values[TRANSPORT]), known)

    def _in_file(self, config: pytest.Config, option: Option) -> str | bool:
        """In TOML, pytest 9 gives a value only as the type that was declared, so each is declared in turn."""
        other_types: list[Any] = ["float", "bool"]
        while True:
            try:
                return checked(option, config.getini(option.key))
            except TypeError:
                if not other_types:
                    raise wrong_type(option) from None
                self._parser.addini(option.key, option.help, type=other_types.pop())


def wrong_type(option: Option) -> pytest.UsageError:
    return pytest.UsageError(f"{option.key} takes {option.value or 'true or false'}")


def checked(option: Option, value: object) -> str | bool:
    if option.value is None and str(value).lower() in SWITCH_WORDS:
        return SWITCH_WORDS[str(value).lower()]
    if option.value is not None and type(value) in (str, int, float):
        return str(value)
    raise wrong_type(option)


def folder_of(config: pytest.Config, option: Option) -> Path:
    """A relative path starts from where it was written."""
    if config.getoption(option.key) or config.inipath is None:
        return config.invocation_params.dir
    return config.inipath.parent


def arguments_of(option: Option, value: str | bool) -> list[str]:
    if not value:
        return []
    return [f"--{option.name}"] if value is True else [f"--{option.name}", value]


def find_binary(config: pytest.Config, given: str) -> str:
    name = os.path.expanduser(given or os.environ.get("RELAYCHECK") or "relaycheck")
    folder = folder_of(config, BINARY) if given else config.invocation_params.dir
    found = shutil.which(str(folder / name) if os.path.dirname(name) else name)
    if found is None:
        raise pytest.UsageError(
            f"cannot find the program '{name}': put relaycheck on PATH, "
            "or name it with --relaycheck-binary, relaycheck_binary or $RELAYCHECK"
        )
    return os.path.abspath(found)
