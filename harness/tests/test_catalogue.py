"""Rules, scenarios, and the ways to select them."""

import json

import pytest
from support import RELAY_RULES, RULES_PAGE, relaycheck, run


@pytest.fixture(scope="module")
def listed():
    return json.loads(relaycheck("list", "--json").stdout)


def names(scenarios):
    return [scenario["name"] for scenario in scenarios]


def selected(*selectors):
    return names(run("--simulate", *selectors)[1]["scenarios"])


def test_every_relay_rule_has_a_scenario(listed):
    open_choices = {rule for rule, level in RELAY_RULES.items() if level == "OPEN"}
    assert {rule for scenario in listed for rule in scenario["rules"]} | open_choices == set(RELAY_RULES)


def test_scenario_names_are_unique(listed):
    assert len(set(names(listed))) == len(listed)


def test_the_rules_page_is_current():
    assert relaycheck("explain", "--markdown").stdout == RULES_PAGE.read_text("utf-8")


def test_explain_gives_level_and_text():
    explanation = relaycheck("explain", "hst-4").stdout
    assert all(part in explanation for part in ("HST-4", "MUST", "lowest"))


def test_a_name_selects_its_case_once():
    assert selected("basics/1-handshake", "basics/1-handshake") == ["basics/1-handshake"]


@pytest.mark.parametrize("selector", ["basics", "basics/*"])
def test_a_topic_or_glob_selects_what_is_under_it(listed, selector):
    assert selected(selector) == [name for name in names(listed) if name.startswith("basics/")]


def test_a_rule_id_selects_its_scenarios(listed):
    assert selected("SES-3") == names(scenario for scenario in listed if "SES-3" in scenario["rules"])
