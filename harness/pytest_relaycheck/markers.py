"""The markers of a case: its rules, their levels, and its slowness."""

import pytest

from .runner import Case

MEANINGS = {
    "relaycheck": "a scenario, script or capture that relaycheck plays",
    "must": "about a MUST rule of the relay protocol, or about no rule in particular",
    "should": "about a SHOULD rule of the relay protocol",
    "slow": "has to wait for seconds",
}


class Markers:
    def __init__(self, rule_levels: dict[str, str]) -> None:
        self._levels = rule_levels

    def register(self, config: pytest.Config) -> None:
        rules = {rule: f"see `relaycheck explain {rule}`" for rule in self._levels}
        for name, meaning in {**MEANINGS, **rules}.items():
            config.addinivalue_line("markers", f"{name}: {meaning}")

    def of(self, case: Case) -> list[str]:
        levels = {self._levels[rule].lower() for rule in case.rules} or {"must"}
        return ["relaycheck", *case.rules, *sorted(levels & MEANINGS.keys()), *["slow"] * case.slow]
