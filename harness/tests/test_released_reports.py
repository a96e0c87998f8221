"""The JSON reports of version 0.1.0 still open, and today's have all of their fields."""

import json
import re
from pathlib import Path

import pytest
from support import BROKEN, HANG_SECONDS, ROOT, relaycheck

from proof.suite import python_relay

RELEASED = Path(__file__).with_name("released_reports")
COMMANDS = {
    "run": ["--simulate", RELEASED / "unmet.session", RELEASED / "skips.session", "basics/1-handshake"],
    "audit": [ROOT / "corpus" / "captures" / "transform-is-echoed.pcap"],
    "explore": ["--seed", 1, "--max-findings", 1, "--seconds", HANG_SECONDS / 2,
                *python_relay("--fault", "self-hit-passes")],
}


def fields_of(value, path=""):
    """The path and the JSON type of everything in the value."""
    found = {(path, float if type(value) is int else type(value))}
    if isinstance(value, dict):
        found.update(*(fields_of(member, f"{path}.{name}") for name, member in value.items()))
    elif isinstance(value, list):
        found.update(*(fields_of(item, f"{path}[]") for item in value))
    return found


@pytest.mark.parametrize("command", COMMANDS)
def test_every_released_field_is_still_written(command):
    relaycheck(command, *COMMANDS[command], "--json", "today.json", status=BROKEN)
    today = json.loads(Path("today.json").read_text())
    assert fields_of(json.loads((RELEASED / f"{command}.json").read_text())) - fields_of(today) == set()
    assert (today["version"], today["in_doubt"], type(today["not_judged"])) == (1, [], list)


def test_compare_opens_released_reports():
    reports = [RELEASED / "run.json", RELEASED / "audit.json"]
    table = relaycheck("compare", *reports, "--html", "page.html").stdout
    assert re.search(r"HST-4 +MUST +broken +\w+\n", table)
    assert re.search(r"TRN-1 +MUST +\w+ +broken\n", table)
    page = Path("page.html").read_text("utf-8")
    assert 'id="r0-HST-4"' in page and 'id="r1-TRN-1"' in page
