"""The hooks of a run that has a relay to test."""

from __future__ import annotations

import shutil
import tempfile
from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest

from .batches import Batches
from .captures import is_capture
from .markers import Markers
from .nodes import BATCHES, MARKERS, RUNNER, BuiltInScenarios, Capture, CaseItem, Script
from .runner import Runner

BUILT_IN = "relaycheck"
BUILT_IN_PREFIX = f"{BUILT_IN}::"
FOLDER_KEY = "relaycheck_folder"


def shared_folder(config: pytest.Config) -> Path:
    """The controller's, for an xdist worker on the same machine; else a new one."""
    inherited = getattr(config, "workerinput", {}).get(FOLDER_KEY)
    if inherited is not None and Path(inherited).is_dir():
        return Path(inherited)
    folder = tempfile.mkdtemp(prefix="pytest-relaycheck-")
    config.add_cleanup(lambda: shutil.rmtree(folder, ignore_errors=True))
    return Path(folder)


def asks_for_everything(config: pytest.Config) -> bool:
    paths = [(config.invocation_params.dir / path).resolve() for path in config.getoption("file_or_dir")]
    return not paths or config.rootpath.resolve() in paths


class Suite:
    def __init__(self, config: pytest.Config, runner: Runner) -> None:
        config.stash[RUNNER] = runner
        config.stash[MARKERS] = Markers(config, runner.rule_ids())
        self._folder = shared_folder(config)
        self._batches = config.stash[BATCHES] = Batches(runner, self._folder)
        self._topics: list[str] = []

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput[FOLDER_KEY] = str(self._folder)

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self, session: pytest.Session) -> None:
        """Takes the ids of built-in scenarios out of the arguments, which pytest would look for on disk."""
        config = session.config
        ids = [argument for argument in config.args if argument.startswith(BUILT_IN_PREFIX)]
        config.args = [argument for argument in config.args if argument not in ids]
        self._topics = [each.removeprefix(BUILT_IN_PREFIX).rstrip("/") for each in ids]
        if asks_for_everything(config):
            self._topics.append("")

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Generator[None, Any, None]:
        """The built-in scenarios are in no file, so they hang from the session itself."""
        outcome = yield
        if isinstance(collector, pytest.Session) and self._topics:
            scenarios = BuiltInScenarios.from_parent(
                collector, name=BUILT_IN, nodeid=BUILT_IN, path=collector.path / BUILT_IN, topics=self._topics
            )
            outcome.get_result().result.append(scenarios)

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
        kind = Script if file_path.suffix == ".session" else Capture if is_capture(file_path) else None
        return kind.from_parent(parent, path=file_path) if kind else None

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        ours = [item for item in session.items if isinstance(item, CaseItem)]
        self._batches.selected = [item.case for item in ours if not item.get_closest_marker("skip")]

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        for note in self._batches.notes():
            terminalreporter.write_line(f"relaycheck: {note}")
