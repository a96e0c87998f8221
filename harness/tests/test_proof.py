"""A seeded sample of what ci/prove measures in full."""

import json
import random

import pytest
from support import BINARY, ENVIRONMENT, RELAY_RULES

from proof import naming
from proof.suite import python_relay, relaycheck
from proof.trials import judge_legal, try_broken_should, try_fault
from pyrelay.faults import FAULTS, Origin
from pyrelay.switches import SWITCHES, broken_shoulds, mix

REAL_FAULTS = ["probe-causes-disconnect", "host-on-connect", "whole-float-sequence-refused",
               "no-player-limit", "interleaved-writes", "weather-goes-to-first-player"]
OTHER_FAULTS = sorted(name for name, fault in FAULTS.items()
                      if not fault.waits and not fault.origin.has_twins and name not in REAL_FAULTS)


@pytest.fixture(autouse=True)
def sanitized_program(monkeypatch):
    monkeypatch.setenv("RELAYCHECK", str(BINARY))
    for name in ("ASAN_OPTIONS", "UBSAN_OPTIONS"):
        monkeypatch.setenv(name, ENVIRONMENT[name])


def assert_right(trial):
    assert trial.problem is None, f"{trial.problem}\n{trial.report.output}"


def test_a_legal_mix_breaks_only_its_shoulds():
    seed = 7
    report = relaycheck("run", ["--quick", *python_relay("--mix", str(seed))])
    assert_right(judge_legal(f"mix {seed}", report, broken_shoulds(mix(seed))))


def test_a_ticking_jittery_relay_is_legal():
    timing = ["--switch", "tick", "--switch", "jitter", "--switch", "odd-writes"]
    report = relaycheck("run", ["--quick", *python_relay(*timing), "authority", "stories"])
    assert_right(judge_legal("timing", report, set()))


@pytest.mark.parametrize("name", ["reject-crlf", "newest-only", "keep-alive-activates", "hello-resets-scope"])
def test_a_broken_should_is_named_and_causes_no_must(name):
    assert_right(try_broken_should(name, ["--quick"]))


@pytest.mark.parametrize("name", REAL_FAULTS + random.Random(1).sample(OTHER_FAULTS, 4))
def test_a_fault_fails_under_its_rule(name):
    assert_right(try_fault(name, narrow=True))


def test_the_cause_comes_first_in_a_whole_quick_run(tmp_path):
    """Most of the stray hits are in scenarios about other rules, where they are named CMB-1."""
    trial = try_fault("hit-without-target-is-broadcast", reports=tmp_path)
    assert_right(trial)
    assert trial.report.first_rule == "CMB-6"
    assert json.loads((tmp_path / f"{trial.name}.json").read_text()) == trial.report.content


@pytest.mark.parametrize("misses, suffices", [(1, True), (2, False)])
def test_naming_must_be_right_for_nine_faults_in_ten(misses, suffices, capsys):
    names = sorted(name for name, fault in FAULTS.items() if fault.origin is Origin.SECOND_SET)[:10]
    first_rules = {name: FAULTS[name].rule for name in names} | dict.fromkeys(names[:misses], "CLN-1")
    assert naming.score(first_rules) == suffices
    printed = capsys.readouterr().out
    assert f"second set: {10 - misses} of 10" in printed
    assert printed.count("but CLN-1 comes first") == misses


def test_every_rule_has_a_fault_or_a_switch():
    covered = {"MUST": {fault.rule for fault in FAULTS.values()}, "SHOULD": broken_shoulds(SWITCHES),
               "OPEN": {switch.rule for switch in SWITCHES.values()}}
    assert len(RELAY_RULES) == 107
    assert [rule for rule, level in RELAY_RULES.items() if rule not in covered[level]] == []
