import pytest
from support import BROKEN, UNTESTED, broken_rules, relaycheck, run

from proof.suite import python_relay


def test_a_hundred_players_lose_nothing_on_the_reference():
    _, report = run("--simulate", "--strict", "--soak-players", 100, "--soak-seconds", 1)
    soak = report["scenarios"][0]["soak"]
    assert soak["players"] == 100 and soak["rate"] == pytest.approx(20, abs=0.5)
    assert soak["deliveries"] >= 100 * 99 * 20


def test_the_delays_are_those_of_the_relay():
    """It holds each packet for 5 to 40 ms, evenly spread. A busy machine can only add to that."""
    _, report = run(*python_relay("--switch", "jitter"), "--soak-players", 4, "--soak-seconds", 1)
    soak = report["scenarios"][0]["soak"]
    assert 0.015 < soak["median_delay"] < soak["p99_delay"] and soak["p99_delay"] > 0.035


def test_the_world_converges_through_a_long_evening():
    assert run("--simulate", "--strict", "--soak-players", 3, "--soak-seconds", 300)[1]["verdict"] == "pass"


def test_a_ticking_relay_with_other_ids_passes():
    relay = python_relay("--switch", "tick", "--switch", "reuse-ids", "--switch", "catch-up-world")
    assert run(*relay, "--strict", "soak")[1]["verdict"] == "pass"


def test_a_relay_that_loses_the_weather_fails_and_says_how_to_rerun():
    relay = python_relay("--fault", "weather-goes-to-first-player")
    _, report = run(*relay, "--soak-players", 4, "--soak-seconds", 3, status=BROKEN)
    assert broken_rules(report) == ["WLD-1"]
    assert report["findings"][0]["rerun"].endswith("--soak-players 4 --soak-seconds 3")


def test_a_soak_that_does_not_fit_is_no_pass():
    assert "room for 9" in relaycheck("run", "--max-players", 8, "--soak-players", 9, status=UNTESTED).stdout
