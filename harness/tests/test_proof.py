"""A seeded sample of what ci/prove measures in full."""

import random

import pytest
from support import BINARY, ENVIRONMENT, RELAY_RULES

from proof.suite import python_relay, relaycheck
from proof.trials import judge_legal, try_fault, try_lapse
from pyrelay.faults import FAULTS
from pyrelay.switches import SWITCHES, broken_shoulds, mix

REAL_FAULTS = ["probe-causes-disconnect", "host-on-connect", "whole-float-sequence-refused",
               "no-player-limit", "interleaved-writes", "weather-goes-to-first-player"]
OTHER_FAULTS = sorted(name for name, fault in FAULTS.items() if not fault.waits and name not in REAL_FAULTS)


@pytest.fixture(autouse=True)
def sanitized_program(monkeypatch):
    monkeypatch.setenv("RELAYCHECK", str(BINARY))
    for name in ("ASAN_OPTIONS", "UBSAN_OPTIONS"):
        monkeypatch.setenv(name, ENVIRONMENT[name])


def assert_right(trial):
    assert trial.problem is None, f"{trial.problem}\n{trial.report.output}"


@pytest.mark.parametrize("seed", [7, 11])
def test_a_legal_mix_breaks_only_its_shoulds(seed):
    report = relaycheck("run", ["--quick", *python_relay("--mix", str(seed))])
    assert_right(judge_legal(f"mix {seed}", report, broken_shoulds(mix(seed))))


def test_a_ticking_jittery_relay_is_legal():
    timing = ["--switch", "tick", "--switch", "jitter", "--switch", "odd-writes"]
    report = relaycheck("run", ["--quick", *python_relay(*timing), "authority", "stories"])
    assert_right(judge_legal("timing", report, set()))


@pytest.mark.parametrize("name", ["reject-crlf", "newest-only", "keep-alive-activates", "hello-resets-scope"])
def test_a_broken_should_is_named_and_causes_no_must(name):
    assert_right(try_lapse(name, ["--quick"]))


@pytest.mark.parametrize("name", REAL_FAULTS + random.Random(1).sample(OTHER_FAULTS, 8))
def test_a_fault_fails_under_its_rule(name):
    assert_right(try_fault(name, narrow=True))


def test_every_rule_has_a_fault_or_a_switch():
    covered = {"MUST": {fault.rule for fault in FAULTS.values()}, "SHOULD": broken_shoulds(SWITCHES),
               "OPEN": {switch.rule for switch in SWITCHES.values()}}
    assert len(RELAY_RULES) == 106
    assert [rule for rule, level in RELAY_RULES.items() if rule not in covered[level]] == []
