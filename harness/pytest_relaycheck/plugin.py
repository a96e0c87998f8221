"""The entry point. Until a relay is named, it adds options and nothing else."""

import pytest

from .runner import CannotTest, Runner
from .settings import add_options, read_settings
from .suite import Suite


def pytest_addoption(parser: pytest.Parser) -> None:
    add_options(parser)


def pytest_configure(config: pytest.Config) -> None:
    settings = read_settings(config)
    if settings is None:
        return
    try:
        config.pluginmanager.register(Suite(config, Runner(settings)), "relaycheck-suite")
    except CannotTest as error:
        raise pytest.UsageError(str(error)) from None
