"""A step that tests a SHOULD does not let a relay off a MUST, and a broken SHOULD does not become one."""

import json
from pathlib import Path

import pytest
from support import (
    BROKEN,
    HANG_SECONDS,
    UNTESTED,
    broken_rules,
    quirky_relay,
    relaycheck,
    run,
    verdicts,
    write,
)

from proof.suite import python_relay

HELLO = '{"type":"hello","protocolVersion":2}'
KEEP_ALIVE = '{"type":"keepAlive"}'
CHAT = '{"type":"chat","text":"hi"}'
AT_ONE = '{"type":"worldState","gameHour":1,"gameDaysPassed":$n}'


def transform(cell, x=0):
    return ('{"type":"transform","x":%d,"y":0,"z":$n,"angleZ":0,"cellId":"%s","worldspaceId":"000000B1"}'
            % (x, cell))


def script(rule, *steps):
    return write("case.session", "\n".join([f"rules {rule}", "join alice bob", *steps, ""]))


def after_second_hello(rule, distance, expectation):
    return script(rule, f"bob > {transform('000000A2', distance)}", f"bob > {HELLO}",
                  f"alice > {transform('000000A1')}", expectation, "alice alive")


def test_a_second_hello_does_not_excuse_an_exclusive_radius():
    case = after_second_hello("INT-2", 8192, "bob < $sent")
    _, report = run(*python_relay("--fault", "radius-is-exclusive"), case, status=BROKEN)
    assert (broken_rules(report), report["in_doubt"]) == (["INT-2"], [])


def test_a_second_hello_does_not_excuse_a_radius_that_is_too_wide():
    case = after_second_hello("INT-3", 9000, "bob !< $sent")
    _, report = run(*quirky_relay("sees-too-far"), case, status=BROKEN)
    assert (broken_rules(report), report["in_doubt"]) == (["INT-3"], [])
    assert "without the test of SES-12 by `bob`" in report["findings"][0]["message"]


@pytest.mark.parametrize("steps", [
    [f"alice > {KEEP_ALIVE}", f"alice > {AT_ONE}"],
    [f"alice > {CHAT}", f"alice > {AT_ONE}"],
    [f"alice > {KEEP_ALIVE}$(hex 0a){AT_ONE}"],
    ['alice >> {"type":"keep', f'alice > Alive"}}$(hex 0a){AT_ONE}'],
    [*[f"alice > {KEEP_ALIVE}"] * 9, f"alice > {CHAT}", f"alice > {AT_ONE}"],
], ids=["keep-alive", "unknown-type", "same-write", "cut", "many"])
def test_a_line_that_tests_a_should_does_not_excuse_a_close(steps):
    _, report = run(*quirky_relay("closes-at-one"), script("SES-13", *steps), status=BROKEN)
    assert broken_rules(report) == ["SES-13"]
    assert "in a try without" in report["findings"][0]["message"]


def test_a_replay_is_played_again_too():
    # Only a case with a finding is saved.
    case = script("WLD-8", f"alice > {KEEP_ALIVE}", f"alice > {AT_ONE}")
    run(*python_relay("--switch", "no-server-time"), "--save", "saved", case)
    [capture] = Path("saved").iterdir()
    relaycheck("replay", capture, *quirky_relay("closes-at-one"), "--json", "replayed.json", status=BROKEN)
    assert broken_rules(json.loads(Path("replayed.json").read_text())) == ["SES-13"]


def test_a_relay_that_breaks_only_the_should_gets_only_that():
    case = after_second_hello("INT-3", 9000, "bob !< $sent")
    _, report = run(*python_relay("--switch", "hello-resets-scope"), case)
    assert (broken_rules(report), verdicts(report), report["in_doubt"]) == (["SES-12"], ["warn"], [])


def test_exploring_such_a_relay_finds_only_the_should():
    relaycheck("explore", *python_relay("--switch", "hello-resets-scope"), "--seed", 1, "--out", "found",
               "--seconds", HANG_SECONDS / 2, "--max-findings", 1, "--json", "explored.json")
    report = json.loads(Path("explored.json").read_text())
    assert (broken_rules(report), report["in_doubt"]) == (["SES-12"], [])


def test_the_doubt_stays_if_the_script_needs_the_step():
    steps = [f"bob > {transform('A2', 9000)}", f"alice > {transform('000000A1')}", "bob !< $sent"]
    _, report = run(*python_relay("--switch", "reject-short-form-ids"), script("INT-3", *steps),
                    status=UNTESTED)
    assert (broken_rules(report), verdicts(report), report["in_doubt"]) == (["TRN-8"], ["skip"], ["INT-3"])


@pytest.mark.parametrize("switch, step", [
    ("forward-unknown-types", f"alice > {CHAT}"),
    ("no-server-time", f"alice > {AT_ONE}"),
    ("accept-loose-form-ids", f"alice > {transform('0xA1')}"),
])
def test_an_unrelated_should_does_not_swallow_an_expectation(switch, step):
    never = script("WLD-1", step, 'bob < {"type":"chat","text":"never sent"}')
    _, report = run(*python_relay("--switch", switch), never, status=BROKEN)
    assert report["findings"][0]["rule"] == "WLD-1" and report["findings"][0]["line"] == 4


def test_nor_does_a_finding_under_the_same_rule():
    never = script("FRM-13", f"alice > {CHAT}", 'bob < {"type":"chat","text":"never sent"}')
    _, report = run(*python_relay("--switch", "forward-unknown-types"), never)
    assert "never sent" in report["findings"][0]["expected"]


@pytest.mark.parametrize("options, status", [([], UNTESTED), (["--strict"], BROKEN)])
def test_an_unrelated_should_does_not_make_a_skipped_case_look_passed(options, status):
    unreached = script("INT-3", f"alice > {AT_ONE}", "require $alice == $bob")
    _, report = run(*options, *python_relay("--switch", "no-server-time"), unreached, status=status)
    assert (broken_rules(report), verdicts(report)) == (["WLD-8"], ["skip"])
    assert "INT-3" in report["rules"]["untested"]


def test_two_broken_shoulds_do_not_add_up_to_a_must():
    relay = python_relay("--switch", "swallow-first-transform", "--switch", "hello-resets-scope")
    _, report = run(*relay, "sessions/roll-call/legacy-history/late-hello", status=None)
    assert "SES-9" in broken_rules(report) and set(broken_rules(report)) <= {"SES-9", "SES-12"}
