"""The generated cases are named and repeatable, and a relay is paused only if it can bear that."""

import json

from support import (BROKEN, GENERATED_KINDS, UNTESTED, broken_rules, quirky_relay, relaycheck, run, verdicts,
                     write)

AT_ONCE = """rules SES-13
join crowd[4]
relay-paused
  crowd > {"type":"transform","x":0,"y":0,"z":$n,"angleZ":0,"cellId":"000000A1"}
end
crowd alive
"""


def names(*selectors):
    return [case["name"] for case in json.loads(relaycheck("list", "--json", *selectors).stdout)]


def test_every_event_meets_every_condition_of_every_holder():
    parts = [name.split("/")[1:] for name in names("pairs")]
    events, conditions, holders = ({each[i] for each in parts} for i in range(3))
    assert {"handover", "join", "leave", "move"} <= events
    assert {"half-transform", "throttled", "stalled", "read-before"} <= conditions
    assert len(parts) == len(events) * len(conditions) * len(holders)


def test_each_kind_has_cases_and_a_rule_picks_them():
    assert {name.split("/")[0] for name in names(*GENERATED_KINDS)} == set(GENERATED_KINDS)
    assert "time/steady" in names("LIM-4") and "time/steady" not in names("LIM-1")


def test_a_printed_script_is_always_the_same_and_can_be_played():
    script = relaycheck("list", "--script", "instant/swaps/1").stdout
    assert script == relaycheck("list", "--script", "instant/swaps/1").stdout
    assert script != relaycheck("list", "--script", "instant/swaps/2").stdout
    _, report = run("--simulate", "--strict", write("swaps.session", script))
    assert verdicts(report) == ["pass"]


def test_only_a_generated_case_has_a_script_to_print():
    assert "generated case" in relaycheck("list", "--script", "pairs", status=UNTESTED).stderr


def test_a_case_that_outlasts_the_idle_timeout_is_skipped():
    _, report = run("--simulate", "--profile", write("short.profile", "idle-timeout = 20s\n"), "time/steady",
                    "time/quiet")
    assert verdicts(report) == ["skip", "pass"]


def test_a_paused_relay_finds_all_in_one_turn():
    _, report = run(*quirky_relay("closes-those-read-together"), write("at-once.session", AT_ONCE),
                    status=BROKEN)
    assert broken_rules(report) == ["SES-13"]


def test_a_relay_that_a_pause_upsets_is_not_failed_for_it():
    _, report = run(*quirky_relay("exits-when-continued"), write("at-once.session", AT_ONCE))
    assert verdicts(report) == ["pass"]
    assert any("not paused again" in note for note in report["notes"])
