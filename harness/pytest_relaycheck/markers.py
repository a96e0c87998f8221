"""The markers of a case: its rules, their levels, and its slowness."""

from collections.abc import Iterable

import pytest

from .runner import Case

MEANINGS = {
    "relaycheck": "a scenario, script or capture that relaycheck plays",
    "must": "about a MUST rule of the relay protocol, or about no rule in particular",
    "should": "about a SHOULD rule of the relay protocol",
    "slow": "has to wait for seconds",
}


class Markers:
    def __init__(self, config: pytest.Config, rules: Iterable[str]) -> None:
        self._config = config
        self._rules: set[str] = set()
        for name, meaning in MEANINGS.items():
            config.addinivalue_line("markers", f"{name}: {meaning}")
        self._register(rules)

    def of(self, case: Case) -> list[str]:
        """A script may have defined a rule of its own, which becomes a marker here."""
        self._register(case.rules)
        levels = {level.lower() for level in case.rules.values()} or {"must"}
        return ["relaycheck", *case.rules, *sorted(levels & MEANINGS.keys()), *["slow"] * case.slow]

    def _register(self, rules: Iterable[str]) -> None:
        for rule in rules:
            if rule not in self._rules:
                self._rules.add(rule)
                self._config.addinivalue_line("markers", f"{rule}: see `relaycheck explain {rule}`")
