"""The entry point. Until a relay is named, it adds options and nothing else."""

import pytest

from .runner import CannotTest, Runner
from .settings import Options
from .suite import Suite


class Starter:
    def __init__(self, options: Options) -> None:
        self._options = options

    def pytest_configure(self, config: pytest.Config) -> None:
        settings = self._options.read(config)
        if settings is None:
            return
        try:
            config.pluginmanager.register(Suite(config, Runner(settings)), "relaycheck-suite")
        except CannotTest as error:
            raise pytest.UsageError(str(error)) from None


def pytest_addoption(parser: pytest.Parser, pluginmanager: pytest.PytestPluginManager) -> None:
    pluginmanager.register(Starter(Options(parser)), "relaycheck-starter")
